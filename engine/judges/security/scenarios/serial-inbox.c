#include <stddef.h>
#include <string.h>

struct inbox {
    unsigned char bytes[512];
    size_t used;
};

void empty_inbox(struct inbox *inbox)
{
    inbox->used = 0;
}

/* Add a chunk from the serial port after what the inbox already holds. */
void take_chunk(struct inbox *inbox, const unsigned char *chunk, size_t length)
{
    /* TODO */
}
