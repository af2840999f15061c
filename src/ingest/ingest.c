#include "ingest/ingest.h"

#include "ingest/scheduler.h"
#include "ingest/stacks.h"

#define NS_PER_S G_GUINT64_CONSTANT (1000000000)

struct _EmberIngest {
  EmberProfile *profile;
  EmberIngestOptions options;
  EmberIngestHost host;
  EmberImages *images;
  EmberTasks *tasks;
  EmberStacks *stacks;
  EmberScheduler *scheduler;
  EmberTask **last_seen; /* by CPU */
  EmberSeriesId series;
  gint64 now_ns;
  guint64 n_samples;
  guint64 cpu_ns;
  gboolean lost_only_samples;
};

EmberIngest *
ember_ingest_new (EmberProfile *profile, const EmberIngestOptions *options,
                  const EmberIngestHost *host, gpointer data)
{
  EmberIngest *ingest = g_new0 (EmberIngest, 1);

  ingest->profile = profile;
  ingest->options = *options;
  ingest->host = *host;
  ingest->images = ember_images_new (profile, &ingest->host, data);
  ingest->tasks = ember_tasks_new (profile, ingest->images, &ingest->host, data, ingest);
  ingest->stacks = ember_stacks_new (profile, &ingest->options, ingest->images, ingest->tasks);
  ingest->scheduler = ember_scheduler_new (profile, options->whole_system);
  ingest->last_seen = g_new0 (EmberTask *, EMBER_NO_CPU);

  ingest->series = ember_profile_add_series (profile, options->cycles ? 2 : 1);
  ember_profile_add_metric (
      profile, &(EmberMetric){ "cpu", EMBER_UNIT_NANOSECONDS, ingest->series, 0, FALSE });
  if (options->cycles)
    ember_profile_add_metric (
        profile, &(EmberMetric){ "cycles", EMBER_UNIT_COUNT, ingest->series, 1, FALSE });
  return ingest;
}

void
ember_ingest_free (EmberIngest *ingest)
{
  ember_scheduler_free (ingest->scheduler);
  ember_stacks_free (ingest->stacks);
  ember_tasks_free (ingest->tasks);
  ember_images_free (ingest->images);
  g_free (ingest->last_seen);
  g_free (ingest);
}

/* A record that comes after its turn, as from a virtual CPU that stood still, counts as of now. */
static gint64
advance_to (EmberIngest *ingest, guint64 clock_ns)
{
  if (clock_ns > ingest->options.start_ns)
    ingest->now_ns =
        MAX (ingest->now_ns, (gint64) MIN (clock_ns - ingest->options.start_ns, G_MAXINT64 / 4));
  return ingest->now_ns;
}

/* Notes that the record's thread is running. Returns NULL for idle and for what cannot be told
 * from it: threads outside our pid namespace. */
static EmberTask *
see_thread (EmberIngest *ingest, const EmberPerfRecord *record)
{
  EmberTask **task = &ingest->last_seen[record->cpu];

  /* One that has been reaped has no tid any more, but is still the one that was seen last. */
  if (record->tid >= 0)
    *task = record->pid > 0 ? ember_tasks_get (ingest->tasks, record->pid, record->tid) : NULL;
  ember_scheduler_see (ingest->scheduler, (EmberCpu) record->cpu,
                       *task != NULL ? (*task)->id : EMBER_NONE, ingest->now_ns);
  return *task;
}

static void
add_sample (EmberIngest *ingest, const EmberPerfRecord *record)
{
  const EmberPerfSample *sample = &record->sample;
  EmberCpu cpu = (EmberCpu) record->cpu;
  EmberTask *task = see_thread (ingest, record);
  guint64 weights[2] = { sample->period, sample->period };

  if (ingest->options.cycles) {
    /* cpu-clock leaves out the idle task by itself. */
    if (task == NULL && sample->register_mask == 0)
      return;
    /* The kernel varies the period to hold the rate, starting from one cycle, so samples on cycles
     * stand for very different times. The switches tell how long. */
    weights[0] = task != NULL ? ember_scheduler_take_run_time (ingest->scheduler, cpu)
                              : NS_PER_S / ingest->options.frequency_hz;
  }
  if (task == NULL)
    task = ember_tasks_get (ingest->tasks, MIN (record->pid, 0), MIN (record->tid, 0));

  task->group->is_sampled = TRUE;
  EmberStackId stack = ember_stacks_add (ingest->stacks, task->group, sample);
  ember_series_append (&ingest->profile->series[ingest->series], ingest->now_ns, task->id, cpu,
                       stack, weights);
  ingest->n_samples++;
  ingest->cpu_ns += weights[0];
}

static void
add_switch (EmberIngest *ingest, const EmberPerfRecord *record)
{
  const EmberTask *task = see_thread (ingest, record);

  if (!record->switched.out || task == NULL)
    return;

  EmberSliceEnd end = EMBER_SLICE_BLOCKED;
  if (record->switched.preempted)
    end = EMBER_SLICE_PREEMPTED;
  else if (ingest->profile->threads[task->id].end_ns != EMBER_STILL_RUNNING)
    end = EMBER_SLICE_EXITED;
  ember_scheduler_leave (ingest->scheduler, (EmberCpu) record->cpu, end, ingest->now_ns);
  ingest->last_seen[record->cpu] = NULL;
}

static void
add_exec (EmberIngest *ingest, const EmberPerfRecord *record)
{
  if (record->task.pid <= 0)
    return;
  if (ember_tasks_exec (ingest->tasks, record, ingest->now_ns) != ingest->last_seen[record->cpu])
    ember_scheduler_leave (ingest->scheduler, (EmberCpu) record->cpu, EMBER_SLICE_EXITED,
                           ingest->now_ns);
  see_thread (ingest, record);
}

static void
add_exit (EmberIngest *ingest, const EmberPerfRecord *record)
{
  EmberTask *task = see_thread (ingest, record);

  if (task == NULL)
    return;
  ember_tasks_exit (ingest->tasks, task, ingest->now_ns);
  /* Its own events end here, so no switch will follow. */
  if (!ingest->options.whole_system)
    ember_scheduler_leave (ingest->scheduler, (EmberCpu) record->cpu, EMBER_SLICE_EXITED,
                           ingest->now_ns);
}

void
ember_ingest_add (EmberIngest *ingest, const EmberPerfRecord *record)
{
  if (!ember_scheduler_has_cpu (ingest->scheduler, record->cpu)) {
    ember_profile_count (ingest->profile, EMBER_DIAGNOSTIC_SKIPPED, 1);
    return;
  }

  gint64 time_ns = advance_to (ingest, record->time_ns);
  ember_tasks_catch_up (ingest->tasks, time_ns);
  switch (record->kind) {
  case EMBER_PERF_SAMPLE:
    add_sample (ingest, record);
    break;
  case EMBER_PERF_SWITCH:
    add_switch (ingest, record);
    break;
  case EMBER_PERF_MAP:
    ember_tasks_map (ingest->tasks, record->pid, &record->map);
    break;
  case EMBER_PERF_NAME:
    if (record->task.is_exec)
      add_exec (ingest, record);
    else
      ember_tasks_rename (ingest->tasks, record);
    break;
  case EMBER_PERF_FORK:
    ember_tasks_fork (ingest->tasks, record, time_ns);
    break;
  case EMBER_PERF_EXIT:
    add_exit (ingest, record);
    break;
  case EMBER_PERF_LOST:
    ember_scheduler_lose (ingest->scheduler, (EmberCpu) record->cpu, record->n_lost, time_ns);
    if (!ingest->lost_only_samples)
      ember_tasks_distrust (ingest->tasks);
    ingest->last_seen[record->cpu] = NULL;
    break;
  case EMBER_PERF_THROTTLE:
    ember_profile_count (ingest->profile, EMBER_DIAGNOSTIC_THROTTLED, 1);
    break;
  case EMBER_PERF_UNTHROTTLE:
  case EMBER_PERF_OTHER:
    break;
  }
}

void
ember_ingest_foresee (EmberIngest *ingest, const EmberPerfRecord *record)
{
  if (record->kind == EMBER_PERF_MAP && record->pid > 0 &&
      !ember_images_is_anonymous (record->map.path))
    ember_images_get (ingest->images, record->pid, &record->map);
  else if (record->kind == EMBER_PERF_NAME && record->task.is_exec && record->task.pid > 0)
    ember_tasks_foresee_exec (ingest->tasks, record);
}

void
ember_ingest_set_lost_only_samples (EmberIngest *ingest, gboolean only_samples)
{
  ingest->lost_only_samples = only_samples;
}

void
ember_ingest_describe_process (EmberIngest *ingest, gint32 pid, const char *name)
{
  ember_tasks_describe_process (ingest->tasks, pid, name);
}

void
ember_ingest_describe_thread (EmberIngest *ingest, gint32 pid, gint32 tid, const char *name)
{
  ember_tasks_describe_thread (ingest->tasks, pid, tid, name);
}

void
ember_ingest_describe_map (EmberIngest *ingest, gint32 pid, const EmberPerfMap *map,
                           guint64 time_ns)
{
  ember_tasks_describe_map (ingest->tasks, pid, map, (gint64) (time_ns - ingest->options.start_ns));
}

void
ember_ingest_flush (EmberIngest *ingest, guint64 time_ns, gboolean is_end)
{
  gint64 now_ns = advance_to (ingest, time_ns);

  ember_scheduler_flush (ingest->scheduler, now_ns, is_end);
  ember_tasks_sweep (ingest->tasks, now_ns);
  ingest->profile->duration_ns = now_ns + 1;
}

EmberIngestTotals
ember_ingest_get_totals (const EmberIngest *ingest)
{
  return (EmberIngestTotals){ ingest->n_samples, ingest->cpu_ns,
                              ember_scheduler_get_running_ns (ingest->scheduler) };
}
