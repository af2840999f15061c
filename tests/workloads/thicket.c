/* thicket PATHS SECONDS: two threads go down many different chains of calls, until the process has
 * had that much CPU time. Build it with frame pointers.
 *
 * The chains share their beginnings as a large program's do, and some are far hotter than others.
 * Each is left after a few microseconds, so no sample resembles the one before. */
#include <pthread.h>
#include <stdint.h>
#include <stdlib.h>
#include <time.h>

#define N_FUNCTIONS 4096
#define MAX_DEPTH 22
#define END N_FUNCTIONS

typedef void (*Function) (const uint16_t *rest);

static const Function functions[N_FUNCTIONS];
static uint16_t (*paths)[MAX_DEPTH + 1];
static uint32_t n_paths;
static long seconds;

/* The last statement keeps the call from becoming a jump, and the functions from being merged. */
#define DEFINE(n)                                                          \
  __attribute__ ((noinline)) static void branch_##n (const uint16_t *rest) \
  {                                                                        \
    if (*rest != END)                                                      \
      functions[*rest](rest + 1);                                          \
    else                                                                   \
      for (int i = 0; i < 10000; i++)                                      \
        __asm__ volatile("");                                              \
    __asm__ volatile("# " #n);                                             \
  }
#define LIST(n) branch_##n,

#define TIMES_4(f, n) f (n##0) f (n##1) f (n##2) f (n##3)
#define TIMES_16(f, n) TIMES_4 (f, n##0) TIMES_4 (f, n##1) TIMES_4 (f, n##2) TIMES_4 (f, n##3)
#define TIMES_64(f, n) TIMES_16 (f, n##0) TIMES_16 (f, n##1) TIMES_16 (f, n##2) TIMES_16 (f, n##3)
#define TIMES_256(f, n) TIMES_64 (f, n##0) TIMES_64 (f, n##1) TIMES_64 (f, n##2) TIMES_64 (f, n##3)
#define TIMES_1024(f, n) \
  TIMES_256 (f, n##0) TIMES_256 (f, n##1) TIMES_256 (f, n##2) TIMES_256 (f, n##3)
#define ALL(f) TIMES_1024 (f, 0) TIMES_1024 (f, 1) TIMES_1024 (f, 2) TIMES_1024 (f, 3)

ALL (DEFINE)

static const Function functions[N_FUNCTIONS] = { ALL (LIST) };

static uint32_t
below (uint64_t *state, uint32_t limit)
{
  *state = *state * 6364136223846793005U + 1442695040888963407U;
  return (uint32_t) ((*state >> 32) * limit >> 32);
}

static void
grow_paths (void)
{
  uint64_t state = 1;

  for (uint32_t i = 0; i < n_paths; i++) {
    uint32_t depth = MAX_DEPTH - below (&state, 9), shared = 0;

    if (i > 0) {
      const uint16_t *model = paths[below (&state, i)];
      uint32_t wanted = below (&state, 50) == 0 ? below (&state, depth) : depth - 1 - i % 3;

      for (; shared < wanted && model[shared] != END; shared++)
        paths[i][shared] = model[shared];
    }
    for (uint32_t level = shared; level < depth; level++)
      paths[i][level] = (uint16_t) below (&state, N_FUNCTIONS);
    paths[i][depth] = END;
  }
}

static void *
wander (void *seed)
{
  uint64_t state = *(const uint64_t *) seed;

  while (clock () / CLOCKS_PER_SEC < seconds)
    for (int i = 0; i < 10000; i++) {
      const uint16_t *path = paths[below (&state, 1 + below (&state, n_paths))];

      functions[*path](path + 1);
    }
  return NULL;
}

int
main (int argc, char **argv)
{
  uint64_t seeds[] = { 2, 3 };
  pthread_t other;

  if (argc != 3)
    return 2;
  n_paths = (uint32_t) strtoul (argv[1], NULL, 10);
  seconds = strtol (argv[2], NULL, 10);
  paths = calloc (n_paths, sizeof *paths);
  if (paths == NULL)
    return 1;
  grow_paths ();
  if (pthread_create (&other, NULL, wander, &seeds[1]) != 0)
    return 1;
  wander (&seeds[0]);
  return pthread_join (other, NULL);
}
