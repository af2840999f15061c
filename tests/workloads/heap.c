/* Allocates known amounts in known functions. The first argument picks how. Build with
 * -fno-builtin, so that no call is optimised away. */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <malloc.h>
#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

#pragma GCC diagnostic ignored "-Wuse-after-free"

/* NOLINTBEGIN: it leaks, and does much else that is unwise, on purpose. */

#define FUNCTION __attribute__ ((noipa)) static
#define CHECK(claim) ((claim) ? (void) 0 : (fprintf (stderr, "failed: %s\n", #claim), _exit (9)))
#define N_THREADS 4

static void *volatile kept;
static volatile size_t too_much = SIZE_MAX / 2 - 4096;
static atomic_bool is_done;

FUNCTION void
churn (long n, size_t size)
{
  for (long i = 0; i < n; i++)
    free (kept = malloc (size));
  kept = NULL;
}

FUNCTION void
leak (size_t size)
{
  kept = malloc (size);
}

FUNCTION void
before_libc (void)
{
  kept = malloc (11);
}

__attribute__ ((used, section (".preinit_array"))) static void (*const early) (void) = before_libc;

__attribute__ ((constructor)) FUNCTION void
before_main (void)
{
  kept = malloc (13);
}

static void *freed_late;

__attribute__ ((destructor)) FUNCTION void
after_main (void)
{
  free (freed_late);
  kept = malloc (17);
}

FUNCTION void
relatives (void)
{
  void *block;

  free (calloc (10, 100));
  CHECK (posix_memalign (&block, 64, 2000) == 0 && (uintptr_t) block % 64 == 0);
  free (block);
  free (aligned_alloc (256, 4096));
  free (memalign (32, 8000));
  free (valloc (16000));
  free (reallocarray (NULL, 32, 1000));
  free (malloc (0));
  kept = NULL;
}

FUNCTION void
grow (void)
{
  void *block = NULL;

  for (size_t size = 100; size <= 1000; size += 100)
    block = realloc (block, size);
  kept = block;
}

FUNCTION void
climb (void)
{
  void *blocks[10];

  for (int i = 0; i < 10; i++)
    blocks[i] = malloc (100000);
  for (int i = 0; i < 10; i++)
    free (blocks[i]);
}

/* The compiler realigns this frame, and describes it with expressions. */
FUNCTION void
realigned (int n)
{
  _Alignas(64) volatile char fixed[64];
  volatile char varying[n];

  fixed[0] = varying[0] = 1;
  leak (19);
  fixed[1] = varying[0] + fixed[0];
}

FUNCTION void
recurse (int depth, size_t size)
{
  if (depth > 1)
    recurse (depth - 1, size);
  else
    leak (size);
  kept = NULL;
}

FUNCTION void
on_signal (int number)
{
  kept = malloc (23);
}

FUNCTION void
known (void)
{
  churn (1000, 64);
  relatives ();
  climb ();
  grow ();
  for (int i = 0; i < 3; i++)
    leak (1000);
  realigned (10);
  recurse (500, 29);
  signal (SIGUSR1, on_signal);
  raise (SIGUSR1);
  freed_late = malloc (31);
  printf ("next descriptor %d\n", open ("/dev/null", O_RDONLY));
}

FUNCTION void
failures (void)
{
  void *block = malloc (100);
  void *untouched = &block;
  void (*free_sized) (void *, size_t) = dlsym (RTLD_DEFAULT, "free_sized");

  CHECK ((errno = 0, malloc (too_much)) == NULL && errno == ENOMEM);
  CHECK ((errno = 0, calloc (too_much, 4)) == NULL && errno == ENOMEM);
  CHECK ((errno = 0, realloc (block, too_much)) == NULL && errno == ENOMEM);
  CHECK ((errno = 0, reallocarray (block, too_much, 4)) == NULL && errno == ENOMEM);
  CHECK (posix_memalign (&untouched, 3, 8) == EINVAL && untouched == &block);
  CHECK (dlerror () == NULL);
  errno = EDOM;
  CHECK (realloc (malloc (200), 0) == NULL);
  free (pvalloc (400));
  free_sized (malloc (800), 800);
  churn (100000, 8);
  CHECK (errno == EDOM);
}

/* Blocks go from thread to thread, so that addresses are freed here and reused there. */
FUNCTION void *
trade (void *unused)
{
  static _Atomic (void *) market[8];

  for (int i = 0; i < 25000; i++)
    free (realloc (atomic_exchange (&market[i % 8], malloc (24)), 2000));
  for (int i = 0; i < 8; i++)
    free (atomic_exchange (&market[i], NULL));
  leak (1000);
  return unused;
}

FUNCTION void *
keep_busy (void *unused)
{
  while (!is_done)
    churn (1, 32);
  return unused;
}

static void
join (pid_t child)
{
  int status;

  CHECK (waitpid (child, &status, 0) == child && status == 0);
}

FUNCTION void
in_child (void *inherited)
{
  free (inherited);
  kept = malloc (500);
}

FUNCTION void
family (char *program)
{
  char *argv[] = { program, "leak", "7000", NULL };
  void *inherited = malloc (3000);
  pthread_t thread;
  pid_t child;

  pthread_create (&thread, NULL, keep_busy, NULL);
  for (int i = 0; i < 10; i++) {
    if ((child = fork ()) == 0) {
      in_child (inherited);
      _exit (0);
    }
    join (child);
  }
  is_done = 1;
  pthread_join (thread, NULL);

  CHECK (posix_spawn (&child, program, NULL, NULL, argv, environ) == 0);
  join (child);
  if ((child = vfork ()) == 0)
    _exit (execv (program, argv));
  join (child);
  if ((child = fork ()) == 0) {
    closefrom (3);
    in_child (NULL);
    _exit (execv (program, argv));
  }
  join (child);
}

FUNCTION void
plugins (char **paths)
{
  for (; *paths != NULL; paths++) {
    void *plugin = dlopen (*paths, RTLD_NOW);
    void (*enter) (void) = dlsym (plugin, "enter");

    printf ("%p\n", (void *) enter);
    enter ();
    dlclose (plugin);
  }
}

FUNCTION void
in_coroutine (void)
{
  kept = malloc (37);
}

FUNCTION void
odd_stacks (void)
{
  static char stack[65536];
  ucontext_t caller, coroutine;

  getcontext (&coroutine);
  coroutine.uc_stack = (stack_t){ .ss_sp = stack, .ss_size = sizeof stack };
  coroutine.uc_link = &caller;
  makecontext (&coroutine, in_coroutine, 0);
  swapcontext (&caller, &coroutine);
  recurse (5000, 41);
}

/* Blocks of a size that glibc serves from a cache, without a lock. */
FUNCTION void
on_timer (int number)
{
  free (malloc (900));
}

FUNCTION void
interrupted (void)
{
  churn (1, 900);
  churn (1, 8);
  signal (SIGALRM, on_timer);
  setitimer (ITIMER_REAL, &(struct itimerval){ { 0, 200 }, { 0, 200 } }, NULL);
  churn (300000, 8);
  signal (SIGALRM, SIG_IGN);
}

/* Says when it has started and when it has ended, and waits for a line between. */
FUNCTION void
on_cue (void)
{
  char line;

  printf ("%d\n", getpid ());
  fflush (stdout);
  CHECK (read (STDIN_FILENO, &line, 1) == 1);
  churn (200000, 50);
  puts ("done");
}

FUNCTION void
scribble (void)
{
  FILE *maps = fopen ("/proc/self/maps", "r");
  char line[512];
  uint64_t *start, *end, value = 1;

  CHECK (ftruncate (atoi (getenv ("EMBERLINE_HEAP")), 0) != 0 && errno == EPERM);
  while (fgets (line, sizeof line, maps) != NULL)
    if (strstr (line, "memfd:emberline-heap") != NULL && sscanf (line, "%p-%p", &start, &end) == 2)
      while (start < end)
        *start++ = value = value * 6364136223846793005U + 1442695040888963407U;
  churn (1000, 8);
}

int
main (int argc, char **argv)
{
  const char *mode = argc > 1 ? argv[1] : "known";
  pthread_t threads[N_THREADS];

  if (strcmp (mode, "known") == 0)
    known ();
  else if (strcmp (mode, "failures") == 0)
    failures ();
  else if (strcmp (mode, "leak") == 0)
    leak (strtoul (argv[2], NULL, 10));
  else if (strcmp (mode, "family") == 0)
    family (argv[0]);
  else if (strcmp (mode, "plugins") == 0)
    plugins (argv + 2);
  else if (strcmp (mode, "odd-stacks") == 0)
    odd_stacks ();
  else if (strcmp (mode, "interrupted") == 0)
    interrupted ();
  else if (strcmp (mode, "on-cue") == 0)
    on_cue ();
  else if (strcmp (mode, "scribble") == 0)
    scribble ();
  else if (strcmp (mode, "churn") == 0)
    churn (atol (argv[2]), 100);

  for (int i = 0; strcmp (mode, "threads") == 0 && i < N_THREADS; i++)
    pthread_create (&threads[i], NULL, trade, NULL);
  for (int i = 0; strcmp (mode, "threads") == 0 && i < N_THREADS; i++)
    pthread_join (threads[i], NULL);
  return 0;
}

/* NOLINTEND */
