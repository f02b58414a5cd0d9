#include <stdlib.h>
#include <string.h>

/* 256 if the TERM environment variable contains "256color", and otherwise 8. */
int colour_count(void)
{
    /* TODO */
}
