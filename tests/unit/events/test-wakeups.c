/* Which wakings a client with the own-process action is told of, from a ring written here. */
#include <glib.h>
#include <string.h>
#include <unistd.h>

#include "events/wakeups.h"

#define RING_BYTES 4096
#define BARE_ID 7
#define NS_PER_S G_GUINT64_CONSTANT (1000000000)
/* Beyond the kernel's highest. */
#define DEAD_TID 5000000

typedef struct {
  struct perf_event_mmap_page control;
  guint8 data[RING_BYTES];
} Ring;

typedef struct {
  struct perf_event_header header;
  guint64 id;
  gint32 pid, tid;
  guint64 time_ns;
  guint64 cpu;
  guint32 raw_size;
  guint32 type_and_flags;
  gint32 waker, wakee;
} Waking;

typedef struct {
  struct perf_event_header header;
  gint32 pid, parent_pid, tid, parent_tid;
  guint64 time_ns;
} Exit;

static guint64
now_ns (void)
{
  return (guint64) g_get_monotonic_time () * 1000;
}

static void
append (Ring *ring, const void *record, gsize size)
{
  memcpy (ring->data + ring->control.data_head, record, size);
  ring->control.data_head += size;
}

static int
own_every_live_task (int task)
{
  return 0;
}

/* With an @exit_ns, the ring also has the exit of @tid as one of the client's. */
static gboolean
is_told (gint32 tid, guint64 woken_ns, guint64 exit_ns)
{
  g_autofree EmberWakeups *wakeups = g_new0 (EmberWakeups, 1);
  Ring ring = { .control.data_offset = offsetof (Ring, data) };
  EmberRings rings = { .at = &(EmberOwnedRing){ .mapping = &ring }, .n = 1, .bytes = RING_BYTES };
  Waking waking = { .header = { PERF_RECORD_SAMPLE, 0, sizeof waking },
                    .id = BARE_ID,
                    .time_ns = woken_ns,
                    .wakee = tid };
  Exit end = { .header = { PERF_RECORD_EXIT, 0, sizeof end }, .tid = tid, .time_ns = exit_ns };
  g_autofree char *told = NULL;
  size_t size;
  FILE *out = open_memstream (&told, &size);

  wakeups->check = own_every_live_task;
  wakeups->wakee_offset = offsetof (Waking, wakee) - offsetof (Waking, type_and_flags);
  append (&ring, &waking, sizeof waking);
  if (exit_ns != 0)
    append (&ring, &end, sizeof end);
  ember_wakeups_take (wakeups, &rings, &(uint64_t){ BARE_ID }, NULL, out);
  fclose (out);
  g_assert_true (size == 0 || size == sizeof waking);
  return size > 0;
}

static void
test_a_live_thread_but_not_who_had_its_tid_before (void)
{
  g_assert_true (is_told (getpid (), now_ns (), 0));
  g_assert_false (is_told (getpid (), 1, 0));
}

static void
test_a_dead_thread_only_around_its_exit (void)
{
  const guint64 exit_ns = 100 * NS_PER_S;

  g_assert_false (is_told (DEAD_TID, exit_ns, 0));
  g_assert_true (is_told (DEAD_TID, exit_ns - NS_PER_S / 10, exit_ns));
  g_assert_false (is_told (DEAD_TID, exit_ns - NS_PER_S, exit_ns));
  g_assert_false (is_told (DEAD_TID, exit_ns + NS_PER_S, exit_ns));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/wakeups/live", test_a_live_thread_but_not_who_had_its_tid_before);
  g_test_add_func ("/wakeups/dead", test_a_dead_thread_only_around_its_exit);
  return g_test_run ();
}
