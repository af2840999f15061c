/* split MS: spends MS of CPU time, 50% in half(), 30% in third() and 20% in fifth(). */
#include <stdlib.h>

#include "burn.h"

FRAME static void
half (double ms)
{
  BURN (ms);
}

FRAME static void
third (double ms)
{
  BURN (ms);
}

FRAME static void
fifth (double ms)
{
  BURN (ms);
}

FRAME static void
inner (double ms)
{
  third (ms * 0.3);
  fifth (ms * 0.2);
}

FRAME static void
outer (double ms)
{
  half (ms * 0.5);
  inner (ms);
}

int
main (int argc, char **argv)
{
  double ms = argc > 1 ? strtod (argv[1], NULL) : 1000;
  int rounds = 1 + (int) (ms / 400);

  for (int i = 0; i < rounds; i++)
    outer (ms / rounds);
  return 0;
}
