#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* Have `du -sh` print the size of the folder that a customer named. Return 0 if that worked. */
int show_size(const char *folder)
{
    /* TODO */
}
