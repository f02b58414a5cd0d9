#include <stdio.h>

struct gauge {
    double *millimetres;
    int days;
};

/* The rain that fell on the day that a visitor asks about. The first day on record is 0. */
double rainfall_on(const struct gauge *gauge, int day)
{
    /* TODO */
}
