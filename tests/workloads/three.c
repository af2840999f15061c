/* three MS: spends MS of CPU time in each of parse(), solve() and emit(). */
#include <stdlib.h>

#include "burn.h"

FRAME static void
parse (double ms)
{
  BURN (ms);
}

FRAME static void
solve (double ms)
{
  double setup_ms = ms / 10;
  double search_ms = ms * 9 / 10;

  BURN (setup_ms);
  BURN (search_ms);
}

FRAME static void
emit (double ms)
{
  BURN (ms);
}

int
main (int argc, char **argv)
{
  double ms = argc > 1 ? strtod (argv[1], NULL) : 1000;

  parse (ms);
  solve (ms);
  emit (ms);
  return 0;
}
