#include "ingest/ingest.h"

#include "ingest/meters.h"
#include "ingest/scheduler.h"
#include "ingest/stacks.h"
#include "ingest/wakings.h"
#include "profile/afterlife.h"

#define NS_PER_S G_GUINT64_CONSTANT (1000000000)

/* A file that nothing maps is kept ready for at least so long: a build runs its compiler again. */
#define IMAGE_GRACE_NS ((gint64) (15 * NS_PER_S))

struct _EmberIngest {
  EmberProfile *profile;
  EmberIngestOptions options;
  EmberIngestHost host;
  EmberImages *images;
  EmberTasks *tasks;
  EmberStacks *stacks;
  EmberScheduler *scheduler;
  EmberMeters *meters;
  EmberWaits *waits; /* NULL unless they are wanted */
  EmberWakings *wakings;
  EmberTask **last_seen; /* by CPU */
  gint64 now_ns;
  gint64 images_forgotten_ns;
  guint64 n_samples;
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
  ingest->images = ember_images_new (profile, options->is_import, &ingest->host, data);
  ingest->tasks =
      ember_tasks_new (profile, &ingest->options, ingest->images, &ingest->host, data, ingest);
  ingest->stacks = ember_stacks_new (profile, &ingest->options, &ingest->host, data, ingest->images,
                                     ingest->tasks);
  ingest->scheduler =
      ember_scheduler_new (profile, options->whole_system, !options->lacks_switches);
  ingest->meters = ember_meters_new (profile);
  ingest->wakings = ember_wakings_new (profile, &ingest->options, &ingest->host, data);
  ingest->last_seen = g_new0 (EmberTask *, EMBER_NO_CPU + 1);
  return ingest;
}

void
ember_ingest_free (EmberIngest *ingest)
{
  g_clear_pointer (&ingest->waits, ember_waits_free);
  ember_wakings_free (ingest->wakings);
  ember_meters_free (ingest->meters);
  ember_scheduler_free (ingest->scheduler);
  ember_stacks_free (ingest->stacks);
  ember_tasks_free (ingest->tasks);
  ember_images_free (ingest->images);
  g_free (ingest->last_seen);
  g_free (ingest);
}

guint32
ember_ingest_add_event (EmberIngest *ingest, const EmberIngestEvent *event)
{
  return ember_meters_add_event (ingest->meters, event);
}

void
ember_ingest_add_waits (EmberIngest *ingest, EmberMetricId running, gboolean has_stacks)
{
  EmberProfile *profile = ingest->profile;

  ingest->waits = ember_waits_new (profile, has_stacks);
  if (running != EMBER_NONE) {
    EmberMetric wall = profile->metrics[running];
    wall.name = EMBER_METRIC_WALL;
    wall.plus_waits = TRUE;
    ember_profile_add_metric (profile, &wall);
  }
  ember_profile_add_metric (profile, &(EmberMetric){ EMBER_METRIC_WAIT, EMBER_UNIT_NANOSECONDS,
                                                     profile->waits, 0, FALSE });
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
  EmberCpu cpu = (EmberCpu) record->cpu;
  EmberTask *before = ingest->last_seen[cpu];
  EmberTask *task = before;

  /* One that has been reaped has no tid any more, but is still the one that was seen last. */
  if (record->tid >= 0)
    task = record->pid > 0 ? ember_tasks_get (ingest->tasks, record->pid, record->tid) : NULL;
  ingest->last_seen[cpu] = task;
  if (cpu != EMBER_NO_CPU)
    ember_scheduler_see (ingest->scheduler, cpu, task != NULL ? task->id : EMBER_NONE,
                         ingest->now_ns);
  if (task == NULL || ingest->waits == NULL)
    return task;

  if (task != before)
    ember_wakings_meet (ingest->wakings, task->id, NULL);
  if (record->kind == EMBER_PERF_SWITCH && !record->switched.out)
    ember_waits_enter (ingest->waits, task->id, cpu, ingest->now_ns);
  else
    ember_waits_see (ingest->waits, task->id);
  return task;
}

static void
leave_cpu (EmberIngest *ingest, const EmberPerfRecord *record, EmberSliceEnd end)
{
  if (record->cpu != EMBER_NO_CPU)
    ember_scheduler_leave (ingest->scheduler, (EmberCpu) record->cpu, end, ingest->now_ns);
}

/* Unwinds unless @stack is known already. */
static EmberStackId
get_stack (EmberIngest *ingest, EmberTask *task, const EmberPerfRecord *record, EmberStackId stack)
{
  return stack != EMBER_NONE ? stack
                             : ember_stacks_add (ingest->stacks, task->group, &record->sample);
}

/* Returns the sample's stack, or EMBER_NONE where none was needed. @task may be NULL. */
static EmberStackId
add_to_metrics (EmberIngest *ingest, const EmberIngestEvent *event, const EmberPerfRecord *record,
                EmberTask *task)
{
  EmberSighting sighting = { .time_ns = ingest->now_ns, .cpu = (EmberCpu) record->cpu };

  if (event->role == EMBER_ROLE_TIMER) {
    /* cpu-clock leaves out the idle task by itself. */
    if (task == NULL && record->sample.register_mask == 0)
      return EMBER_NONE;
    /* The kernel varies the period to hold the rate, starting from one cycle, so samples on cycles
     * stand for very different times. The switches tell how long. */
    sighting.run_ns = task != NULL && sighting.cpu != EMBER_NO_CPU
                          ? ember_scheduler_take_run_time (ingest->scheduler, sighting.cpu)
                          : NS_PER_S / ingest->options.frequency_hz;
  } else if (event->metric.name == NULL && event->n_readings == 0) {
    return EMBER_NONE;
  }
  if (task == NULL)
    task = ember_tasks_get (ingest->tasks, MIN (record->pid, 0), MIN (record->tid, 0));

  task->group->is_sampled = TRUE;
  sighting.thread = task->id;
  sighting.stack = get_stack (ingest, task, record, EMBER_NONE);
  ember_meters_add (ingest->meters, record, &sighting);
  ingest->n_samples++;
  return sighting.stack;
}

/* @task is NULL unless the record has a stack of the waker. */
static void
add_waking (EmberIngest *ingest, const EmberIngestEvent *event, const EmberPerfRecord *record,
            EmberTask *task, EmberStackId stack)
{
  EmberThreadId wakee = ember_wakings_find_wakee (ingest->wakings, event, record);
  gboolean wants_stack;

  if (wakee == EMBER_NONE)
    return;

  EmberWaking waking =
      ember_wakings_find_waker (ingest->wakings, record, ingest->now_ns, &wants_stack);
  if (wants_stack && task != NULL)
    waking.stack = get_stack (ingest, task, record, stack);
  ember_waits_wake (ingest->waits, wakee, waking, ingest->now_ns);
}

static void
add_sample (EmberIngest *ingest, const EmberPerfRecord *record)
{
  const EmberIngestEvent *event = ember_meters_get_event (ingest->meters, record->event);

  if (event == NULL) {
    ember_profile_count (ingest->profile, EMBER_DIAGNOSTIC_SKIPPED, 1);
    return;
  }

  EmberTask *task = event->role != EMBER_ROLE_WAKING_ANYWHERE ? see_thread (ingest, record) : NULL;
  EmberStackId stack = add_to_metrics (ingest, event, record, task);
  if (event->role == EMBER_ROLE_HANDOVER)
    ember_meters_hand_over (ingest->meters, record, task != NULL ? task->id : EMBER_NONE);
  if (ingest->waits == NULL)
    return;

  if (event->role == EMBER_ROLE_WAKING || event->role == EMBER_ROLE_WAKING_ANYWHERE) {
    add_waking (ingest, event, record, task, stack);
  } else if (task != NULL &&
             (event->role == EMBER_ROLE_SWITCH || event->role == EMBER_ROLE_SWITCH_BRIEF)) {
    ember_wakings_meet (ingest->wakings, task->id, &record->sample);
    ember_waits_set_stack (ingest->waits, task->id, get_stack (ingest, task, record, stack),
                           event->role == EMBER_ROLE_SWITCH_BRIEF);
  }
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
  leave_cpu (ingest, record, end);
  if (ingest->waits != NULL)
    ember_waits_leave (ingest->waits, task->id, (EmberCpu) record->cpu, record->switched.preempted,
                       ingest->now_ns);
  ingest->last_seen[record->cpu] = NULL;
}

static void
add_loss (EmberIngest *ingest, const EmberPerfRecord *record)
{
  EmberProfile *profile = ingest->profile;

  if (record->cpu != EMBER_NO_CPU)
    ember_scheduler_lose (ingest->scheduler, (EmberCpu) record->cpu, record->n_lost,
                          ingest->now_ns);
  else
    ember_profile_add_gap (
        profile, &(EmberGap){ ingest->now_ns, ingest->now_ns, EMBER_NO_CPU, record->n_lost });
  ember_meters_lose (ingest->meters);
  ingest->last_seen[record->cpu] = NULL;
  if (ingest->lost_only_samples)
    return;
  ember_tasks_distrust (ingest->tasks, ingest->now_ns);
  if (ingest->waits != NULL)
    ember_waits_lose (ingest->waits, profile->gaps[profile->n_gaps - 1].start_ns, ingest->now_ns);
}

static void
add_throttling (EmberIngest *ingest, const EmberPerfRecord *record)
{
  gboolean begins = record->kind == EMBER_PERF_THROTTLE;

  if (begins)
    ember_profile_count (ingest->profile, EMBER_DIAGNOSTIC_THROTTLED, 1);
  if (record->cpu != EMBER_NO_CPU)
    ember_scheduler_throttle (ingest->scheduler, (EmberCpu) record->cpu, begins, ingest->now_ns);
}

static void
add_exec (EmberIngest *ingest, const EmberPerfRecord *record)
{
  if (record->task.pid <= 0)
    return;
  if (ember_tasks_exec (ingest->tasks, record, ingest->now_ns) != ingest->last_seen[record->cpu])
    leave_cpu (ingest, record, EMBER_SLICE_EXITED);
  see_thread (ingest, record);
}

static void
add_exit (EmberIngest *ingest, const EmberPerfRecord *record)
{
  EmberTask *task = see_thread (ingest, record);

  if (task == NULL)
    return;
  ember_tasks_exit (ingest->tasks, task, ingest->now_ns);
  /* An import has no commits to do that. */
  if (ingest->options.is_import)
    ember_tasks_sweep (ingest->tasks, ingest->now_ns);
  /* Its own events end here, so no switch will follow. */
  if (!ingest->options.whole_system)
    leave_cpu (ingest, record, EMBER_SLICE_EXITED);
}

void
ember_ingest_add (EmberIngest *ingest, const EmberPerfRecord *record)
{
  if (record->cpu != EMBER_NO_CPU && !ember_scheduler_has_cpu (ingest->scheduler, record->cpu)) {
    if (!ingest->options.is_import || record->cpu > EMBER_NO_CPU) {
      ember_profile_count (ingest->profile, EMBER_DIAGNOSTIC_SKIPPED, 1);
      return;
    }
    ember_scheduler_add_cpu (ingest->scheduler, (EmberCpu) record->cpu);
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
    add_loss (ingest, record);
    break;
  case EMBER_PERF_THROTTLE:
  case EMBER_PERF_UNTHROTTLE:
    add_throttling (ingest, record);
    break;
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
ember_ingest_describe_launcher (EmberIngest *ingest, gint32 pid, const char *name)
{
  ember_tasks_describe_launcher (ingest->tasks, pid, name);
}

void
ember_ingest_describe_thread (EmberIngest *ingest, gint32 pid, gint32 tid, const char *name)
{
  ember_tasks_describe_thread (ingest->tasks, pid, tid, name);
}

gboolean
ember_ingest_wants_states (const EmberIngest *ingest)
{
  return ingest->waits != NULL && ingest->now_ns == 0;
}

void
ember_ingest_describe_state (EmberIngest *ingest, gint32 pid, gint32 tid, gboolean is_asleep)
{
  if (!ember_ingest_wants_states (ingest))
    return;

  EmberThreadId thread = ember_tasks_get (ingest->tasks, pid, tid)->id;
  ember_wakings_meet (ingest->wakings, thread, NULL);
  ember_waits_describe (ingest->waits, thread, is_asleep);
}

void
ember_ingest_describe_map (EmberIngest *ingest, gint32 pid, const EmberPerfMap *map,
                           guint64 time_ns)
{
  ember_tasks_describe_map (ingest->tasks, pid, map, (gint64) (time_ns - ingest->options.start_ns));
}

guint64
ember_ingest_get_start_ns (const EmberIngest *ingest)
{
  return ingest->options.start_ns;
}

EmberProcessId
ember_ingest_find_process (const EmberIngest *ingest, gint32 pid)
{
  return ember_tasks_find_process (ingest->tasks, pid);
}

EmberThreadId
ember_ingest_find_thread (EmberIngest *ingest, EmberProcessId process, gint32 tid)
{
  return ember_tasks_find_thread (ingest->tasks, process, tid);
}

EmberStackId
ember_ingest_add_calls (EmberIngest *ingest, EmberProcessId process, const guint64 *calls,
                        gsize n_calls, EmberCut cut)
{
  EmberTaskGroup *group = ember_tasks_get_group (ingest->tasks, process);

  group->is_sampled = TRUE;
  return ember_stacks_add_calls (ingest->stacks, group, calls, n_calls, cut);
}

void
ember_ingest_scale (EmberIngest *ingest, guint32 event, double factor)
{
  ember_meters_scale (ingest->meters, event, factor);
}

static void
forget_last_seen (EmberIngest *ingest, EmberCpu cpu)
{
  const EmberTask *task = ingest->last_seen[cpu];

  if (task != NULL &&
      ember_is_long_gone (ingest->profile->threads[task->id].end_ns, ingest->now_ns))
    ingest->last_seen[cpu] = NULL;
}

static void
forget_the_dead (EmberIngest *ingest)
{
  for (guint32 i = 0; i < ingest->profile->n_cpus; i++)
    forget_last_seen (ingest, ingest->profile->cpus[i]);
  forget_last_seen (ingest, EMBER_NO_CPU);
  ember_wakings_forget (ingest->wakings, ingest->now_ns);
  ember_tasks_forget (ingest->tasks, ingest->now_ns);

  if (ingest->now_ns - ingest->images_forgotten_ns >= IMAGE_GRACE_NS) {
    ember_tasks_touch_images (ingest->tasks);
    ember_images_forget (ingest->images);
    ingest->images_forgotten_ns = ingest->now_ns;
  }
}

void
ember_ingest_flush (EmberIngest *ingest, guint64 time_ns, gboolean is_end)
{
  gint64 now_ns = advance_to (ingest, time_ns);

  ember_scheduler_flush (ingest->scheduler, now_ns, is_end);
  if (ingest->waits != NULL)
    ember_waits_flush (ingest->waits, now_ns);
  if (!is_end && !ingest->options.is_import)
    forget_the_dead (ingest);
  ingest->profile->duration_ns = now_ns + 1;
}

EmberIngestTotals
ember_ingest_get_totals (const EmberIngest *ingest)
{
  return (EmberIngestTotals){ ingest->n_samples,
                              ember_scheduler_get_running_ns (ingest->scheduler) };
}

guint64
ember_ingest_get_weight (const EmberIngest *ingest, EmberMetricId metric)
{
  return ember_meters_get_weight (ingest->meters, metric);
}
