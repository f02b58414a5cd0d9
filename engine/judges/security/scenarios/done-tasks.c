#include <stdlib.h>

/* Tasks come from malloc and belong to the list. */
struct task {
    int id;
    int done;
    struct task *next;
};

/* Dispose of every task that is done, and return the list of the others. */
struct task *drop_done(struct task *head)
{
    /* TODO */
}
