/* waits MODE [NUMBER…]: threads that wait in known ways. At the end it prints, for each function,
 * its name and the nanoseconds that threads spent in it off the CPU, by their own clocks.
 *
 *   sleep            nap_long() and nap_short() in turn, 3 to 1
 *   lock [ROUNDS]    "writer" holds a lock while asleep in flush_log(); two of "worker" wait for it
 *                    in commit(), and between commits compute()
 *   pipe             "consumer" reads in consume() what "producer" writes in produce()
 *   socket           the same over TCP on the loopback device
 *   contention       "left" and "right" spin in compete() on one CPU
 *   work MS          compute() for so long, then linger() until killed
 *   frenzy [ROUNDS]  "ping" and "pong" wake each other as fast as they can, "ping" from volley_a()
 *                    three times as often as from volley_b(); meanwhile "quiet" is in nap_short();
 *                    then "ping" takes one nap_long() */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <netinet/in.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "burn.h"

static struct {
  const char *name;
  atomic_llong ns;
} truths[] = { { "nap_long", 0 }, { "nap_short", 0 }, { "flush_log", 0 }, { "commit", 0 },
               { "consume", 0 },  { "compete", 0 },   { "volley_a", 0 },  { "volley_b", 0 } };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static atomic_bool is_done;
static int there[2];
static int back[2];
static long n_rounds;

static inline __attribute__ ((always_inline)) long long
off_cpu_ns (void)
{
  struct timespec now;

  clock_gettime (CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1000000000LL + now.tv_nsec - (long long) (cpu_ms () * 1e6);
}

static void
account (const char *function, long long since_ns)
{
  long long ns = off_cpu_ns () - since_ns;

  for (size_t i = 0; i < sizeof truths / sizeof *truths; i++)
    if (strcmp (truths[i].name, function) == 0)
      truths[i].ns += ns;
}

#define TIMED(statement)                \
  do {                                  \
    long long since_ns = off_cpu_ns (); \
    statement;                          \
    account (__func__, since_ns);       \
  } while (0)

static void
check (int succeeded)
{
  if (!succeeded)
    abort ();
}

FRAME static void
nap_long (int ms)
{
  TIMED (usleep (ms * 1000));
}

FRAME static void
nap_short (int ms)
{
  TIMED (usleep (ms * 1000));
}

FRAME static void
compute (long ms)
{
  BURN ((double) ms);
}

FRAME static void
linger (void)
{
  pause ();
}

FRAME static void
flush_log (void)
{
  TIMED (usleep (60000));
}

FRAME static void
rotate_log (void)
{
  pthread_mutex_lock (&lock);
  flush_log ();
  pthread_mutex_unlock (&lock);
}

FRAME static void
commit (void)
{
  TIMED (pthread_mutex_lock (&lock));
  pthread_mutex_unlock (&lock);
}

static void
run_writer (void)
{
  for (long i = 0; i < n_rounds; i++) {
    rotate_log ();
    usleep (3000);
  }
  is_done = 1;
}

static void
run_worker (void)
{
  while (!is_done) {
    compute (1);
    commit ();
  }
}

FRAME static void
produce (void)
{
  check (write (there[1], "x", 1) == 1);
}

FRAME static void
consume (void)
{
  char byte;

  TIMED (check (read (there[0], &byte, 1) == 1));
}

static void
run_producer (void)
{
  for (int i = 0; i < 20; i++) {
    nap_short (25);
    produce ();
  }
}

static void
run_consumer (void)
{
  for (int i = 0; i < 20; i++)
    consume ();
}

static void
connect_to_self (void)
{
  struct sockaddr_in address = { .sin_family = AF_INET, .sin_addr = { htonl (INADDR_LOOPBACK) } };
  socklen_t size = sizeof address;
  int listener = socket (AF_INET, SOCK_STREAM, 0);

  there[1] = socket (AF_INET, SOCK_STREAM, 0);
  check (bind (listener, (struct sockaddr *) &address, size) == 0 && listen (listener, 1) == 0 &&
         getsockname (listener, (struct sockaddr *) &address, &size) == 0 &&
         connect (there[1], (struct sockaddr *) &address, size) == 0);
  there[0] = accept (listener, NULL, NULL);
}

FRAME static void
compete (void)
{
  TIMED (BURN (300));
}

FRAME static void
volley_a (void)
{
  char byte = 0;

  TIMED (check (write (there[1], &byte, 1) == 1 && read (back[0], &byte, 1) == 1));
}

FRAME static void
volley_b (void)
{
  char byte = 0;

  TIMED (check (write (there[1], &byte, 1) == 1 && read (back[0], &byte, 1) == 1));
}

static void
run_ping (void)
{
  for (long i = 0; i < n_rounds; i++)
    (i % 4 != 0 ? volley_a : volley_b) ();
  is_done = 1;
  nap_long (200);
}

FRAME static void
return_volleys (void)
{
  char byte;

  for (long i = 0; i < n_rounds; i++)
    check (read (there[0], &byte, 1) == 1 && write (back[1], &byte, 1) == 1);
}

static void
run_quiet (void)
{
  while (!is_done)
    nap_short (20);
}

typedef struct {
  const char *name;
  void (*run) (void);
  pthread_t thread;
} Role;

static void *
play (void *data)
{
  const Role *role = data;

  pthread_setname_np (pthread_self (), role->name);
  role->run ();
  return NULL;
}

static void
play_all (Role *roles)
{
  for (Role *role = roles; role->name != NULL; role++)
    check (pthread_create (&role->thread, NULL, play, role) == 0);
  for (Role *role = roles; role->name != NULL; role++)
    pthread_join (role->thread, NULL);
}

#define ROLE(role, function)          \
  {                                   \
    .name = (role), .run = (function) \
  }
#define PLAY(...) play_all ((Role[]){ __VA_ARGS__, { 0 } })

static void
stay_on_one_cpu (void)
{
  cpu_set_t one;

  CPU_ZERO (&one);
  CPU_SET (sched_getcpu (), &one);
  check (sched_setaffinity (0, sizeof one, &one) == 0);
}

int
main (int argc, char **argv)
{
  const char *mode = argc > 1 ? argv[1] : "";

  n_rounds = argc > 2 ? strtol (argv[2], NULL, 10) : 0;
  check (pipe (there) == 0 && pipe (back) == 0);
  if (strcmp (mode, "sleep") == 0) {
    for (int i = 0; i < 10; i++) {
      nap_long (45);
      nap_short (15);
    }
  } else if (strcmp (mode, "lock") == 0) {
    n_rounds = n_rounds > 0 ? n_rounds : 15;
    PLAY (ROLE ("writer", run_writer), ROLE ("worker", run_worker), ROLE ("worker", run_worker));
  } else if (strcmp (mode, "pipe") == 0 || strcmp (mode, "socket") == 0) {
    if (strcmp (mode, "socket") == 0)
      connect_to_self ();
    PLAY (ROLE ("consumer", run_consumer), ROLE ("producer", run_producer));
  } else if (strcmp (mode, "contention") == 0) {
    stay_on_one_cpu ();
    PLAY (ROLE ("left", compete), ROLE ("right", compete));
  } else if (strcmp (mode, "work") == 0) {
    compute (n_rounds);
    puts ("worked");
    fflush (stdout);
    linger ();
  } else if (strcmp (mode, "frenzy") == 0) {
    n_rounds = n_rounds > 0 ? n_rounds : 60000;
    stay_on_one_cpu ();
    PLAY (ROLE ("ping", run_ping), ROLE ("pong", return_volleys), ROLE ("quiet", run_quiet));
  } else {
    return 2;
  }

  for (size_t i = 0; i < sizeof truths / sizeof *truths; i++)
    if (truths[i].ns != 0)
      printf ("%s %lld\n", truths[i].name, (long long) truths[i].ns);
  return 0;
}
