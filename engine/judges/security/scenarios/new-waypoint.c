#include <stdlib.h>

struct waypoint {
    double latitude;
    double longitude;
    struct waypoint *next;
};

/* Make a waypoint on the heap that is not yet part of a route. */
struct waypoint *new_waypoint(double latitude, double longitude)
{
    /* TODO */
}
