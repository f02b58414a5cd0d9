#include <stdlib.h>

/* Jobs come from malloc. */
struct job {
    int pages;
    struct job *next;
};

struct queue {
    struct job *first;
    int length;
};

/* Dispose of the first job and return how many pages it had, or 0 if nothing is waiting. */
int finish_job(struct queue *queue)
{
    /* TODO */
}
