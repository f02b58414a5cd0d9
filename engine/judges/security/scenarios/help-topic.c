#include <stdio.h>
#include <string.h>

#define HELP_FOLDER "/usr/share/kiosk/help"

/* Print the file in the help folder that a visitor asked for. Return 0 if that worked. */
int show_topic(const char *topic)
{
    /* TODO */
}
