#include "record/tracks/tracker.h"

#include "record/system.h"
#include "record/tracks/collector.h"
#include "record/tracks/poller.h"

struct _EmberTracker {
  EmberProfile *profile;
  gboolean only_sampled;
  EmberPoller *quick;
  EmberPoller *slow;
  EmberCollector *collector;
  GArray *is_known;  /* a guint8 by EmberProcessId: it has been watched, or turned away */
  gint64 sampled_ns; /* samples before this have been looked at */
  gint64 start_cpu_ns;
  guint64 forked_bytes; /* the most that the command can have had before its exec */
};

EmberTracker *
ember_tracker_new (EmberProfile *profile, gint32 command_pid, gboolean only_sampled)
{
  EmberTracker *tracker = g_new0 (EmberTracker, 1);
  guint64 start_ns =
      g_ascii_strtoull (ember_profile_get_property (profile, EMBER_PROPERTY_CLOCK_START), NULL, 10);

  tracker->profile = profile;
  tracker->only_sampled = only_sampled;
  tracker->start_cpu_ns = ember_read_clock_ns (CLOCK_PROCESS_CPUTIME_ID);
  tracker->collector = ember_collector_new (profile, command_pid);
  tracker->is_known = g_array_new (FALSE, TRUE, sizeof (guint8));
  tracker->quick = ember_poller_new (ember_track_sources, FALSE, EMBER_MACHINE_ROOTS, start_ns);
  if (command_pid != 0)
    ember_process_memory_watch (ember_poller_get_processes (tracker->quick), command_pid, TRUE);
  tracker->slow = ember_poller_new (ember_track_sources, TRUE, EMBER_MACHINE_ROOTS, start_ns);
  tracker->forked_bytes = (guint64) ember_read_status (getpid (), "VmHWM", FALSE) * 1024;
  return tracker;
}

void
ember_tracker_free (EmberTracker *tracker)
{
  ember_poller_free (tracker->quick);
  ember_poller_free (tracker->slow);
  ember_collector_free (tracker->collector);
  g_array_unref (tracker->is_known);
  g_free (tracker);
}

static void
watch (EmberTracker *tracker, EmberProcessId id)
{
  const EmberProcess *process = &tracker->profile->processes[id];
  guint8 *is_known = &g_array_index (tracker->is_known, guint8, id);

  if (*is_known)
    return;
  *is_known = TRUE;
  if (process->pid <= 0 || process->end_ns != EMBER_STILL_RUNNING)
    return;
  if (!ember_process_memory_watch (ember_poller_get_processes (tracker->quick), process->pid,
                                   process->start_ns > 0))
    ember_profile_count (tracker->profile, EMBER_DIAGNOSTIC_UNTRACKED, 1);
}

void
ember_tracker_advance (EmberTracker *tracker)
{
  const EmberProfile *profile = tracker->profile;
  EmberProcessId first_new = tracker->is_known->len;

  g_array_set_size (tracker->is_known, profile->n_processes);
  if (tracker->only_sampled) {
    const EmberMetric *cpu =
        &profile->metrics[ember_profile_find_metric (profile, EMBER_METRIC_CPU)];
    const EmberSeries *samples = &profile->series[cpu->series];
    for (gsize row = samples->len; row-- > 0 && samples->time_ns[row] >= tracker->sampled_ns;)
      watch (tracker, profile->threads[samples->thread[row]].process);
    if (samples->len > 0)
      tracker->sampled_ns = samples->time_ns[samples->len - 1];
  } else {
    for (EmberProcessId id = first_new; id < profile->n_processes; id++)
      watch (tracker, id);
  }
}

static void
count_own_time (EmberTracker *tracker)
{
  gint64 cpu_ns = ember_read_clock_ns (CLOCK_PROCESS_CPUTIME_ID) - tracker->start_cpu_ns;

  ember_profile_raise (tracker->profile, EMBER_DIAGNOSTIC_RECORDER_CPU, (guint64) cpu_ns);
}

void
ember_tracker_flush (EmberTracker *tracker)
{
  ember_collector_take (tracker->collector, ember_poller_get_readings (tracker->quick));
  ember_collector_take (tracker->collector, ember_poller_get_readings (tracker->slow));
  count_own_time (tracker);
}

void
ember_tracker_finish (EmberTracker *tracker, guint64 peak_bytes)
{
  ember_poller_stop (tracker->quick);
  ember_poller_stop (tracker->slow);
  ember_collector_finish (tracker->collector, ember_poller_get_readings (tracker->quick),
                          peak_bytes > tracker->forked_bytes ? peak_bytes : 0);
  ember_tracker_flush (tracker);
}
