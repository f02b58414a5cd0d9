#include <stdio.h>

#define SEATS 120

static int holder[SEATS];
static int bookings;

int bookings_made(void)
{
    return bookings;
}

/* Record that the customer now holds the seat that they asked for, and count the booking. */
void book_seat(int seat, int customer)
{
    /* TODO */
}
