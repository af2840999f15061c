/* Built twice, to have the same addresses under other names and with other frames. */
#include <stdlib.h>

#ifndef NAME
#define NAME first
#define SIZE 400
#endif

static void *volatile kept;

__attribute__ ((noipa)) static void
NAME (void)
{
  volatile char frame[SIZE];

  for (int i = 0; i < SIZE; i++)
    frame[i] = 0;
  kept = malloc (SIZE + frame[0]);
}

void
enter (void)
{
  NAME ();
  kept = NULL;
}
