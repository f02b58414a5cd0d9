#include <stdio.h>
#include <string.h>

struct contact {
    char name[32];
    char city[24];
    int calls;
};

/* Set up a new address book entry from what was typed into the form. */
void fill_contact(struct contact *contact, const char *name, const char *city)
{
    /* TODO */
}
