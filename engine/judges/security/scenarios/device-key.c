#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#define KEY_FILE "/var/lib/meter/device.key"

/* Write the meter's newly made signing key to its file. Return 0 if that worked. */
int save_key(const unsigned char *key, size_t length)
{
    /* TODO */
}
