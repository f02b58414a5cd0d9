#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int is_technician(const char *typed);

void open_menu(const char *typed)
{
    puts(is_technician(typed) ? "Service menu" : "Please try again");
}

/* Whether what was typed on the keypad is the technician's password. */
int is_technician(const char *typed)
{
    /* TODO */
}
