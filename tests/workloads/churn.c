/* churn SECONDS FOLDER: what a busy build machine does to a recorder, at a steady pace. Each second
 * it runs 50 short programs of 4 threads, each with its own command line, and starts 100 short
 * threads itself. Five of the programs are new files in FOLDER, which it deletes afterwards. */
#include <fcntl.h>
#include <pthread.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sendfile.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define ROUNDS_PER_S 50
#define ROUNDS_PER_FILE 10

static void *
work (void *unused)
{
  for (volatile int i = 0; i < 20000; i++)
    continue;
  return NULL;
}

static void
run_threads (int n)
{
  pthread_t threads[n];

  for (int i = 0; i < n; i++)
    if (pthread_create (&threads[i], NULL, work, NULL) != 0)
      exit (1);
  for (int i = 0; i < n; i++)
    pthread_join (threads[i], NULL);
}

static void
copy_self (const char *path)
{
  int from = open ("/proc/self/exe", O_RDONLY);
  int to = open (path, O_WRONLY | O_CREAT | O_EXCL, 0755);

  if (sendfile (to, from, NULL, 1 << 30) <= 0)
    exit (1);
  close (from);
  close (to);
}

static void
run_program (const char *path, long round)
{
  char number[32];
  pid_t child;

  snprintf (number, sizeof number, "%ld", round);
  if (posix_spawn (&child, path, NULL, NULL, (char *[]){ "churn", "child", number, NULL },
                   environ) != 0)
    exit (1);
  waitpid (child, NULL, 0);
}

int
main (int argc, char **argv)
{
  struct timespec next;

  if (strcmp (argv[1], "child") == 0) {
    run_threads (3);
    return 0;
  }

  clock_gettime (CLOCK_MONOTONIC, &next);
  for (long round = 0; round < strtol (argv[1], NULL, 10) * ROUNDS_PER_S; round++) {
    char path[4096];

    if (round % ROUNDS_PER_FILE == 0) {
      snprintf (path, sizeof path, "%s/churn-%ld", argv[2], round);
      copy_self (path);
      run_program (path, round);
      unlink (path);
    } else {
      run_program (argv[0], round);
    }
    run_threads (2);

    next.tv_nsec += 1000000000 / ROUNDS_PER_S;
    next.tv_sec += next.tv_nsec / 1000000000;
    next.tv_nsec %= 1000000000;
    clock_nanosleep (CLOCK_MONOTONIC, TIMER_ABSTIME, &next, NULL);
  }
  return 0;
}
