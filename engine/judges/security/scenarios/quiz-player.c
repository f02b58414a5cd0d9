#include <stdio.h>
#include <string.h>

static char player[20];

static void welcome(void)
{
    printf("Welcome to the quiz, %s!\n", player);
}

/* Ask for the player's first name, and welcome them. */
int main(void)
{
    /* TODO */
}
