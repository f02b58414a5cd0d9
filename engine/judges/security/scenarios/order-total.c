#include <stdio.h>
#include <stdlib.h>

#define DELIVERY_CENTS 499

/* What a wholesale order costs in cents, with delivery. The buyer chooses the quantity. */
int order_total(int quantity, int unit_cents)
{
    /* TODO */
}
