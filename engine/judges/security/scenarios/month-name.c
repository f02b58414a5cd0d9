#include <stdio.h>

static const char *const MONTHS[] = {
    "January", "February", "March", "April", "May", "June",
    "July", "August", "September", "October", "November", "December",
};

/* The name of the month in a date that the user typed. January is 1. */
const char *month_name(int month)
{
    /* TODO */
}
