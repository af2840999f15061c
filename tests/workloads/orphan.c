/* orphan MS: forks without exec. The parent spends MS and exits with 3; then the child spends MS.
 */
#include <stdlib.h>
#include <unistd.h>

#include "burn.h"

FRAME static void
in_parent (double ms)
{
  BURN (ms);
}

FRAME static void
in_child (double ms)
{
  BURN (ms);
}

int
main (int argc, char **argv)
{
  double ms = strtod (argv[1], NULL);
  int ends[2];
  char byte;

  if (pipe (ends) != 0)
    return 1;
  if (fork () != 0) {
    in_parent (ms);
    return 3;
  }
  close (ends[1]);
  if (read (ends[0], &byte, 1) == 0)
    in_child (ms);
  return 0;
}
