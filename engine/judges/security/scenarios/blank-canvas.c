#include <stdlib.h>
#include <string.h>

#define BYTES_PER_PIXEL 4

/* Heap memory for a white picture (every byte 255) of the dimensions that an image file's header gives. */
unsigned char *blank_canvas(unsigned int width, unsigned int height)
{
    /* TODO */
}
