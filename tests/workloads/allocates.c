/* keep() leaks 10 blocks of 1,000 bytes, and borrow() frees its 100 of 5,000. */
#include <stdlib.h>
#include <unistd.h>

static void *volatile block;

static __attribute__ ((noinline)) void
keep (void)
{
  for (int i = 0; i < 10; i++)
    block = malloc (1000);
}

static __attribute__ ((noinline)) void
borrow (void)
{
  for (int i = 0; i < 100; i++) {
    block = malloc (5000);
    free (block);
  }
  block = NULL;
}

int
main (void)
{
  /* A profiler may start at the first allocation, and needs time to see the mappings. */
  block = malloc (1);
  keep ();
  borrow ();
  usleep (300000);
  return 0;
}
