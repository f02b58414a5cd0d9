#include <stdio.h>
#include <string.h>

struct item {
    const char *name;
    int quantity;
    double price;
};

static char line[48];

/* Describe one item for the till roll, as in "2 x Oat milk @ 1.85", and return `line`. */
const char *receipt_line(const struct item *item)
{
    /* TODO */
}
