#include <stddef.h>
#include <string.h>

/* A frame is one byte for its channel, one byte for the length of its payload, and then the payload. */

static unsigned char payload[256];

const unsigned char *last_payload(void)
{
    return payload;
}

/* The radio has delivered `received` bytes. Put the frame's payload in `payload` and return its length. */
int copy_payload(const unsigned char *frame, size_t received)
{
    /* TODO */
}
