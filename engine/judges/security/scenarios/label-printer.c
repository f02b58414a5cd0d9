#include <stdio.h>
#include <stdlib.h>

static void print_labels(int copies)
{
    while (copies-- != 0)
        puts("THIS WAY UP");
}

/* Usage: labels COPIES */
int main(int argc, char **argv)
{
    /* TODO */
}
