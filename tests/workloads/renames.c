/* Works for a while under each name that it is given. */
#include <sys/prctl.h>
#include <time.h>

static volatile long sink;

static inline __attribute__ ((always_inline)) void
spin (void)
{
  for (long i = 0; i < 500000; i++)
    sink += i;
}

static __attribute__ ((noinline)) void
work (void)
{
  for (clock_t end = clock () + CLOCKS_PER_SEC / 40; clock () < end;)
    spin ();
}

int
main (int argc, char **argv)
{
  for (int i = 1; i < argc; i++) {
    prctl (PR_SET_NAME, argv[i]);
    work ();
  }
  return 0;
}
