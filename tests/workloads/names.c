/* With names-twin.c: every way in which a compiler inlines, splits and copies a C function. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "burn.h"
#include "names.h"

static volatile int sink;

static inline __attribute__ ((always_inline)) void
inner (int ms)
{
  BURN (ms); /* line: inner */
}

static inline __attribute__ ((always_inline)) void
middle (int ms)
{
  inner (ms); /* line: middle */
  sink++;
}

static FRAME void
outer (int ms)
{
  middle (ms); /* line: outer */
  sink++;
}

static FRAME void
twin (int n)
{
  sink = n * 3;
}

static __attribute__ ((cold, noinline)) void
complain (int n)
{
  fprintf (stderr, "%d is unlucky\n", n);
}

/* Gets a ".cold" part. */
__attribute__ ((noinline)) void
checked (int n)
{
  if (n == 12345) {
    complain (n);
    sink++;
  }
  sink = n;
}

/* Becomes a ".constprop" or ".isra" copy. */
static __attribute__ ((noinline)) int
scaled (const int *value, int factor)
{
  return *value * factor + sink;
}

FRAME void
__internal_spelling (void)
{
  sink = 7;
}

void public_spelling (void) __attribute__ ((used, weak, alias ("__internal_spelling")));

int
main (int argc, char **argv)
{
  void (*volatile out_of_line) (int) = everywhere;

  outer (argc > 1 ? (int) strtol (argv[1], NULL, 10) : 0);
  twin (argc);
  checked (argc);
  everywhere (argc);
  out_of_line (argc);
  public_spelling ();
  call_other_twin (argc);
  sink = scaled (&argc, 17) + (int) strlen (argv[0]);
  return 0;
}
