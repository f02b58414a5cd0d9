#include <stdio.h>
#include <string.h>

static char title[80];

/* Join the names of the open documents with " | " between them, and return `title`. */
const char *window_title(const char *const *documents, int count)
{
    /* TODO */
}
