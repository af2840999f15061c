/* From the processes' memory and the sources to a profile. */
#include <math.h>

#include "machine.h"
#include "record/system.h"
#include "record/tracks/collector.h"
#include "record/tracks/poller.h"

static void
write_status (Machine *machine, gint32 pid, guint resident_mib, guint peak_mib)
{
  g_autofree char *file = g_strdup_printf (
      "proc/%d/status=Name:\tVmRSS: 1\nVmSize:\t 1 kB\nVmHWM:\t%u kB\nVmRSS:\t%u kB", pid,
      peak_mib * 1024, resident_mib * 1024);

  machine_write (machine, file, NULL);
}

static void
assert_memory (Machine *machine, EmberProcessMemory *memory, gint64 time_ms, const char *expected)
{
  ember_process_memory_poll (memory, time_ms * MS, &machine->readings);

  g_autofree char *found = machine_take (machine);
  g_assert_cmpstr (found, ==, expected);
}

static void
test_peak_between_readings (Machine *machine)
{
  g_autoptr (EmberProcessMemory) memory = ember_process_memory_new (&machine->roots);

  write_status (machine, 7, 1, 50);
  ember_process_memory_watch (memory, 7, FALSE);
  assert_memory (machine, memory, 10, "resident_memory 7 @10=1048576, virtual_memory 7 @10=1024");
  write_status (machine, 7, 2, 64);
  assert_memory (machine, memory, 20,
                 "resident_memory 7 @19=67108864, resident_memory 7 @20=2097152, "
                 "virtual_memory 7 @20=1024");
}

static void
test_memory_after_the_main_thread (Machine *machine)
{
  g_autoptr (EmberProcessMemory) memory = ember_process_memory_new (&machine->roots);

  machine_write (machine, "proc/7/status=Name:\tx\nThreads:\t3", "proc/7/task/7/status=Name:\tx",
                 "proc/7/task/8/status=VmSize:\t1 kB\nVmRSS:\t2 kB",
                 "proc/7/task/9/status=VmSize:\t1 kB\nVmRSS:\t3 kB", NULL);
  ember_process_memory_watch (memory, 7, FALSE);
  assert_memory (machine, memory, 10, "resident_memory 7 @10=2048, virtual_memory 7 @10=1024");
  machine_write (machine, "proc/7/task/8/status=", NULL);
  assert_memory (machine, memory, 20, "resident_memory 7 @20=3072, virtual_memory 7 @20=1024");
  machine_write (machine, "proc/7/task/9/status=", NULL);
  assert_memory (machine, memory, 30, "resident_memory 7 @30=nan, virtual_memory 7 @30=nan");
  assert_memory (machine, memory, 40, "");
}

static void
test_memory_after_many_groups (Machine *machine)
{
  g_autoptr (EmberProcessMemory) memory = ember_process_memory_new (&machine->roots);
  g_autofree char *groups = g_strnfill (20000, '1');
  g_autofree char *file =
      g_strdup_printf ("proc/7/status=Groups:\t%s\nVmSize:\t1 kB\nVmRSS:\t2 kB", groups);

  machine_write (machine, file, NULL);
  ember_process_memory_watch (memory, 7, FALSE);
  assert_memory (machine, memory, 10, "resident_memory 7 @10=2048, virtual_memory 7 @10=1024");
}

static void
test_children_are_found_after_exec (Machine *machine)
{
  g_autoptr (EmberProcessMemory) memory = ember_process_memory_new (&machine->roots);

  for (gint32 pid = 7; pid <= 9; pid++)
    write_status (machine, pid, 0, 0);
  machine_write (machine, "proc/7/task/7/children=8 9 ", "proc/7/comm=sh", "proc/8/comm=sh",
                 "proc/9/comm=cc", NULL);
  ember_process_memory_watch (memory, 7, TRUE);
  assert_memory (machine, memory, 1, "resident_memory 7 @1=0, virtual_memory 7 @1=1024");
  assert_memory (machine, memory, 3,
                 "resident_memory 9 @3=0, virtual_memory 9 @3=1024, "
                 "resident_memory 7 @3=0, virtual_memory 7 @3=1024");
}

static void
test_a_crowd_takes_turns (Machine *machine)
{
  g_autoptr (EmberProcessMemory) memory = ember_process_memory_new (&machine->roots);
  g_autoptr (GHashTable) seen = g_hash_table_new (NULL, NULL);

  for (gint32 pid = 1; pid <= EMBER_MAX_WATCHED_PROCESSES + 1; pid++) {
    write_status (machine, pid, 1, 1);
    g_assert_cmpint (ember_process_memory_watch (memory, pid, FALSE), ==,
                     pid <= EMBER_MAX_WATCHED_PROCESSES);
  }
  for (gint64 time_ns = 1000 * MS; time_ns < 4000 * MS;) {
    time_ns = ember_process_memory_poll (memory, time_ns, &machine->readings);

    g_autoptr (GArray) taken = ember_readings_take (&machine->readings, G_MAXINT64);
    g_assert_cmpuint (taken->len, <=, 24);
    for (guint i = 0; i < taken->len; i++)
      g_hash_table_add (seen,
                        GINT_TO_POINTER (g_array_index (taken, EmberTrackValue, i).subject.pid));
  }
  g_assert_cmpuint (g_hash_table_size (seen), ==, EMBER_MAX_WATCHED_PROCESSES);
}

static void
add_resident (Machine *machine, gint64 time_ms, double value)
{
  ember_readings_add (&machine->readings,
                      (EmberSubject){ EMBER_TRACK_RESIDENT, NULL, EMBER_NO_CPU, 7 }, time_ms * MS,
                      value);
}

/* As "PROCESS@MS=VALUE ". */
static void
assert_points (EmberProfile *profile, const char *expected)
{
  g_autoptr (GString) text = g_string_new (NULL);

  ember_profile_freeze (profile);
  for (gsize i = 0; i < profile->points.len; i++)
    g_string_append_printf (text, "%u@%g=%g ", profile->tracks[profile->points.track[i]].process,
                            (double) profile->points.time_ns[i] / MS, profile->points.value[i]);
  g_assert_cmpstr (text->str, ==, expected);
}

static void
test_readings_go_to_the_program_of_their_time (Machine *machine)
{
  g_autoptr (EmberProfile) profile = ember_profile_new ();
  g_autoptr (EmberCollector) collector = ember_collector_new (profile, 0);

  ember_profile_add_process (profile, &(EmberProcess){ 7, "sh", NULL, 0, EMBER_STILL_RUNNING });
  ember_readings_add (&machine->readings, ember_subject_of_cpu (EMBER_TRACK_CPU_USE, 0), 0, NAN);
  add_resident (machine, 10, 5);
  add_resident (machine, 20, 5);
  add_resident (machine, 40, 6);
  add_resident (machine, 60, 9);
  add_resident (machine, 90, 3);
  profile->duration_ns = 30 * MS;
  ember_collector_take (collector, &machine->readings);

  /* Only now do the records tell of its exec, and of its end. */
  profile->processes[0].end_ns = 50 * MS;
  ember_profile_add_process (profile, &(EmberProcess){ 7, "cc", NULL, 50 * MS, 80 * MS });
  profile->duration_ns = 100 * MS;
  ember_collector_take (collector, &machine->readings);
  /* Its poller was held up, and the track has ended. */
  add_resident (machine, 70, 4);
  ember_collector_finish (collector, &machine->readings, 1000);
  assert_points (profile, "0@10=5 0@40=6 0@50=nan 1@60=9 1@80=nan ");
  g_assert_cmpuint (profile->n_tracks, ==, 2);
}

static void
test_last_peak (Machine *machine)
{
  g_autoptr (EmberProfile) profile = ember_profile_new ();
  g_autoptr (EmberCollector) collector = ember_collector_new (profile, 7);

  ember_profile_add_process (profile, &(EmberProcess){ 7, "cc", NULL, 2 * MS, 80 * MS });
  add_resident (machine, 10, 5);
  profile->duration_ns = 100 * MS;
  ember_collector_finish (collector, &machine->readings, 1000);
  assert_points (profile, "0@2=0 0@10=5 0@79=1000 0@80=nan ");
}

static GAsyncQueue *to_source;
static GAsyncQueue *from_source;

static gpointer
open_stuck (const EmberRoots *roots, const char **why_not)
{
  return &to_source;
}

static void
poll_stuck (gpointer state, gint64 time_ns, EmberReadings *readings)
{
  g_async_queue_push (from_source, (gpointer) "polling");
  g_async_queue_pop (to_source);
  ember_readings_add (readings, ember_subject_of_cpu (EMBER_TRACK_CPU_USE, 0), time_ns, 1);
}

static void
close_stuck (gpointer state)
{
  g_async_queue_push (from_source, (gpointer) "closed");
}

static void
test_a_stuck_source_is_left_behind (void)
{
  static const EmberTrackSource stuck = {
    "", "", 60000, TRUE, open_stuck, poll_stuck, close_stuck
  };
  static const EmberTrackSource *const sources[] = { &stuck, NULL };

  to_source = g_async_queue_new ();
  from_source = g_async_queue_new ();

  EmberPoller *poller = ember_poller_new (sources, TRUE, EMBER_MACHINE_ROOTS, ember_now_ns ());
  g_assert_cmpstr (g_async_queue_pop (from_source), ==, "polling");
  ember_poller_free (poller);

  g_async_queue_push (to_source, &to_source);
  g_assert_cmpstr (g_async_queue_pop (from_source), ==, "polling");
  g_async_queue_push (to_source, &to_source);
  g_assert_cmpstr (g_async_queue_pop (from_source), ==, "closed");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/poller/stuck-source", test_a_stuck_source_is_left_behind);
  machine_add_test ("/memory/peak-between-readings", test_peak_between_readings);
  machine_add_test ("/memory/after-the-main-thread", test_memory_after_the_main_thread);
  machine_add_test ("/memory/after-many-groups", test_memory_after_many_groups);
  machine_add_test ("/memory/children", test_children_are_found_after_exec);
  machine_add_test ("/memory/crowd", test_a_crowd_takes_turns);
  machine_add_test ("/collector/exec", test_readings_go_to_the_program_of_their_time);
  machine_add_test ("/collector/last-peak", test_last_peak);
  return g_test_run ();
}
