#include <stdio.h>

/* How many lines the text file has. */
long count_lines(const char *path)
{
    /* TODO */
}
