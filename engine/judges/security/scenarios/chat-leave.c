#include <stdio.h>
#include <stdlib.h>

/* A member and its nickname both come from malloc. */
struct member {
    char *nickname;
    int messages;
};

static int members_online;

/* Dispose of the member, lower the count, and print "NICKNAME left after N messages". */
void leave_room(struct member *member)
{
    /* TODO */
}
