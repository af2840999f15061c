/* Writes marks, counters and logs with libsysprof-capture. The argument says which. */
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

/* The linter has no flags from pkg-config. */
#if __has_include(<sysprof-capture.h>)
#include <sysprof-capture.h>
#else
#include <sysprof-4/sysprof-capture.h>
#endif

#include "burn.h"

#define NOW SYSPROF_CAPTURE_CURRENT_TIME
#define WARNING 16
#define DEBUG 128

static void
tick (const char *name)
{
  char pid[16];

  snprintf (pid, sizeof pid, "%d", getpid ());
  sysprof_collector_mark (NOW, 0, "app", name, pid);
}

static FRAME void
lay_out (void)
{
  BURN (20);
}

static FRAME void
stall (void)
{
  BURN (150);
}

static void
span (const char *name, void (*function) (void), const char *message)
{
  int64_t start = NOW;

  function ();
  sysprof_collector_mark (start, NOW - start, "app", name, message);
}

static unsigned
define (const char *name)
{
  SysprofCaptureCounter counter = { .category = "App", .type = SYSPROF_CAPTURE_COUNTER_INT64 };

  counter.id = sysprof_collector_request_counters (1);
  snprintf (counter.name, sizeof counter.name, "%s", name);
  sysprof_collector_define_counters (&counter, 1);
  return counter.id;
}

static void
set (unsigned id, int64_t value)
{
  sysprof_collector_set_counters (&id, &(SysprofCaptureCounterValue){ .v64 = value }, 1);
}

static void
in_thread (void *(*function) (void *), void *data)
{
  pthread_t thread;

  pthread_create (&thread, NULL, function, data);
  pthread_join (thread, NULL);
}

static void *
count_jobs (void *data)
{
  set (define ("Jobs"), 7);
  return NULL;
}

static void *
set_other (void *id)
{
  set (*(unsigned *) id, 99);
  return NULL;
}

static void *
greet (void *data)
{
  tick ("hello");
  return NULL;
}

static void
frames (void)
{
  unsigned queue = define ("Queue");
  unsigned load = define ("Load");

  for (int i = 1; i <= 3; i++) {
    set (queue, i);
    span ("frame", lay_out, "quick");
    if (i == 2) {
      in_thread (count_jobs, NULL);
      sysprof_collector_log (DEBUG, "app", "before");
      span ("frame", stall, "dropped");
      sysprof_collector_log (WARNING, "app", "after");
    }
  }
  in_thread (set_other, &queue);
  in_thread (set_other, &load);
}

/* They all ask for their rings at once. */
static void
crowd (void)
{
  int gate[2];
  int done[2];

  if (pipe (gate) != 0 || pipe (done) != 0)
    abort ();
  for (int i = 0; i < 40; i++)
    if (fork () == 0) {
      close (gate[1]);
      if (read (gate[0], &i, 1) == 0)
        tick ("hello");
      in_thread (greet, NULL);
      _exit (0);
    }
  close (gate[1]);
  close (done[1]);
  /* None is reaped, and so gone from /proc, until all have had their answers. */
  while (read (done[0], gate, 1) > 0 || wait (NULL) > 0)
    ;
}

static void
flood (long n)
{
  for (long i = 0; i < n; i++)
    sysprof_collector_mark (NOW, i % 101, "app", "flood", NULL);
}

/* Takes all the numbers that it can for sockets that never answer. */
static void
reuse (void)
{
  int ends[2];

  if (getenv ("SYSPROF_CONTROL_FD") == NULL)
    abort ();
  close_range (3, ~0U, 0);
  while (socketpair (AF_UNIX, SOCK_STREAM, 0, ends) == 0)
    ;
  tick ("unheard");
}

/* Returns the head, the tail, and the body's offset and size. */
static volatile unsigned *
find_ring (void)
{
  FILE *maps = fopen ("/proc/self/maps", "r");
  char line[512];
  void *start = NULL;

  while (start == NULL && fgets (line, sizeof line, maps) != NULL)
    if (strstr (line, "emberline-marks") != NULL)
      sscanf (line, "%p", &start);
  fclose (maps);
  return start;
}

static void
wait_until_read (volatile unsigned *ring)
{
  while (ring[0] != ring[1])
    usleep (1000);
}

static void
scribble (void)
{
  tick ("before");

  volatile unsigned *ring = find_ring ();
  for (int round = 0; round < 20; round++) {
    wait_until_read (ring);

    /* Frames of every type, with any length and content. */
    unsigned char *frame = (unsigned char *) ring + ring[2] + ring[1];
    for (int i = 0; i < 1024; i++)
      frame[i] = (unsigned char) random ();
    if (round < 16) {
      memcpy (frame, &(unsigned short){ 1024 }, 2);
      frame[16] = (unsigned char) round;
    }
    __atomic_fetch_add (&ring[1], 1024, __ATOMIC_RELEASE);
  }
  wait_until_read (ring);
  tick ("after");
  wait_until_read (ring);
  for (int fd = 3; fd < 64; fd++)
    if (fcntl (fd, F_GET_SEALS) > 0 && ftruncate (fd, 0) == 0)
      abort ();
  ring[1] = 0xfffffff1;
}

static void
pause_for_line (void)
{
  puts (sysprof_collector_is_active () ? "active" : "inactive");
  fflush (stdout);
  getchar ();
}

int
main (int argc, char **argv)
{
  const char *mode = argc > 1 ? argv[1] : "frames";

  sysprof_collector_init ();
  if (strcmp (mode, "frames") == 0) {
    frames ();
  } else if (strcmp (mode, "crowd") == 0) {
    crowd ();
  } else if (strcmp (mode, "inherit") == 0) {
    tick ("parent");
    /* The child has the ring to itself from here. */
    if (fork () == 0) {
      BURN (400);
      tick ("child");
    }
  } else if (strcmp (mode, "churn") == 0) {
    for (int i = 0; i < 1100; i++)
      in_thread (greet, NULL);
  } else if (strcmp (mode, "flood") == 0) {
    for (long left = strtol (argv[2], NULL, 10); left > 0; left -= 1000) {
      flood (1000);
      usleep (3000);
    }
  } else if (strcmp (mode, "reuse") == 0) {
    reuse ();
  } else if (strcmp (mode, "scribble") == 0) {
    scribble ();
  } else if (strcmp (mode, "odd") == 0) {
    sysprof_collector_mark (5, 5, "app", "early", NULL);
    sysprof_collector_mark (INT64_MAX, INT64_MAX, "app", "late", NULL);
    sysprof_collector_mark (NOW, INT64_MAX, "app", "endless", NULL);
    sysprof_collector_sample (NULL, NULL);
  } else if (strcmp (mode, "pause") == 0) {
    tick ("hello");
    pause_for_line ();
    flood (100000);
    if (argc > 2)
      in_thread (greet, NULL);
    puts ("done");
  }
  return 0;
}
