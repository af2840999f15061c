/* crowd N MS [leave]: starts N threads "crowd-I" and prints "ready". After a line on standard input
 * each spends MS in toil(). With "leave", the main thread exits before that. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "burn.h"

static pthread_barrier_t gate;
static double ms;

FRAME static void
toil (void)
{
  BURN (ms);
}

FRAME static void *
member (void *unused)
{
  pthread_barrier_wait (&gate);
  toil ();
  return NULL;
}

static void *
usher (void *unused)
{
  puts ("ready");
  fflush (stdout);
  getchar ();
  pthread_barrier_wait (&gate);
  return NULL;
}

int
main (int argc, char **argv)
{
  unsigned n = (unsigned) strtoul (argv[1], NULL, 10);
  pthread_t thread;

  ms = strtod (argv[2], NULL);
  pthread_barrier_init (&gate, NULL, n + 1);
  for (unsigned i = 0; i < n; i++) {
    char name[32];

    snprintf (name, sizeof name, "crowd-%u", i);
    if (pthread_create (&thread, NULL, member, NULL) != 0)
      return 1;
    pthread_setname_np (thread, name);
  }
  if (argc > 3)
    pthread_create (&thread, NULL, usher, NULL);
  else
    usher (NULL);
  pthread_exit (NULL);
}
