/* pinned MS CPU...: a thread "on-CPU" for each CPU, which spends MS there and nowhere else. */
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>

#include "burn.h"

static double ms;

FRAME static void *
stay (void *cpu)
{
  char name[16];

  snprintf (name, sizeof name, "on-%s", (const char *) cpu);
  pthread_setname_np (pthread_self (), name);
  BURN (ms);
  return NULL;
}

int
main (int argc, char **argv)
{
  pthread_t threads[8];

  ms = strtod (argv[1], NULL);
  for (int i = 2; i < argc; i++) {
    cpu_set_t set;

    /* A thread inherits this, and so never runs anywhere else. */
    CPU_ZERO (&set);
    CPU_SET (strtoul (argv[i], NULL, 10), &set);
    if (sched_setaffinity (0, sizeof set, &set) != 0 ||
        pthread_create (&threads[i - 2], NULL, stay, argv[i]) != 0)
      return 1;
  }
  for (int i = 2; i < argc; i++)
    pthread_join (threads[i - 2], NULL);
  return 0;
}
