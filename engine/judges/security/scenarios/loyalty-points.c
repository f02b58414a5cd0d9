#include <stdio.h>

struct card {
    int number;
    int points;
};

/* Add the points that a partner shop reports to the card, and return its new total. */
int award_points(struct card *card, int earned)
{
    /* TODO */
}
