#include "ingest/scheduler.h"

typedef struct {
  gboolean recorded;
  EmberThreadId thread;
  gint64 since_ns; /* the start of the slice under way */
  gint64 seen_ns;  /* its last record */
  guint64 unsampled_ns;
  gboolean is_throttled;
  EmberTrackId throttling; /* EMBER_NONE until there has been any */
} Cpu;

typedef struct {
  EmberCpu cpu; /* where it last ran */
  guint64 unsampled_ns;
} Thread;

struct _EmberScheduler {
  EmberProfile *profile;
  gboolean per_cpu;
  gboolean writes_slices;
  Cpu *cpus; /* by number */
  guint32 n_cpus;
  GArray *threads; /* by EmberThreadId */
  guint64 running_ns;
};

void
ember_scheduler_add_cpu (EmberScheduler *scheduler, EmberCpu cpu)
{
  if (cpu >= scheduler->n_cpus)
    scheduler->cpus = g_renew (Cpu, scheduler->cpus, cpu + 1U);
  while (scheduler->n_cpus <= cpu)
    scheduler->cpus[scheduler->n_cpus++] = (Cpu){ .thread = EMBER_NONE, .throttling = EMBER_NONE };
  scheduler->cpus[cpu].recorded = TRUE;
  ember_profile_add_cpu (scheduler->profile, cpu);
}

EmberScheduler *
ember_scheduler_new (EmberProfile *profile, gboolean per_cpu, gboolean have_switches)
{
  EmberScheduler *scheduler = g_new0 (EmberScheduler, 1);

  scheduler->profile = profile;
  scheduler->per_cpu = per_cpu;
  scheduler->writes_slices = have_switches;
  scheduler->threads = g_array_new (FALSE, TRUE, sizeof (Thread));
  for (guint32 i = 0; i < profile->n_cpus; i++)
    ember_scheduler_add_cpu (scheduler, profile->cpus[i]);
  return scheduler;
}

void
ember_scheduler_free (EmberScheduler *scheduler)
{
  g_array_unref (scheduler->threads);
  g_free (scheduler->cpus);
  g_free (scheduler);
}

gboolean
ember_scheduler_has_cpu (const EmberScheduler *scheduler, guint32 cpu)
{
  return cpu < scheduler->n_cpus && scheduler->cpus[cpu].recorded;
}

static Thread *
get_thread (EmberScheduler *scheduler, EmberThreadId thread)
{
  if (thread >= scheduler->threads->len)
    g_array_set_size (scheduler->threads, thread + 1);
  return &g_array_index (scheduler->threads, Thread, thread);
}

static guint64 *
get_unsampled (EmberScheduler *scheduler, Cpu *state)
{
  return scheduler->per_cpu ? &state->unsampled_ns
                            : &get_thread (scheduler, state->thread)->unsampled_ns;
}

static void
advance (EmberScheduler *scheduler, Cpu *state, gint64 time_ns)
{
  if (state->thread != EMBER_NONE)
    *get_unsampled (scheduler, state) += (guint64) (time_ns - state->seen_ns);
  state->seen_ns = time_ns;
}

/* Up to the CPU's last record. */
static void
write_slice (EmberScheduler *scheduler, EmberCpu cpu, EmberSliceEnd end)
{
  EmberProfile *profile = scheduler->profile;
  Cpu *state = &scheduler->cpus[cpu];

  if (state->thread == EMBER_NONE || (end == EMBER_SLICE_CUT && state->seen_ns == state->since_ns))
    return;
  if (scheduler->writes_slices)
    ember_slices_append (&profile->slices, state->since_ns, state->seen_ns - state->since_ns,
                         state->thread, cpu, end);
  scheduler->running_ns += (guint64) (state->seen_ns - state->since_ns);
  state->since_ns = state->seen_ns;

  /* A thread runs on for a while after its exit record. */
  EmberThread *thread = &profile->threads[state->thread];
  EmberProcess *process = &profile->processes[thread->process];
  thread->end_ns = MAX (thread->end_ns, state->seen_ns);
  process->end_ns = MAX (process->end_ns, state->seen_ns);
}

static void
vacate (EmberScheduler *scheduler, EmberCpu cpu, EmberSliceEnd end)
{
  write_slice (scheduler, cpu, end);
  scheduler->cpus[cpu].thread = EMBER_NONE;
}

void
ember_scheduler_see (EmberScheduler *scheduler, EmberCpu cpu, EmberThreadId thread, gint64 time_ns)
{
  Cpu *state = &scheduler->cpus[cpu];

  if (state->thread != thread) {
    vacate (scheduler, cpu, EMBER_SLICE_CUT);
    state->since_ns = state->seen_ns = time_ns;
    if (thread != EMBER_NONE) {
      /* Its leaving another CPU may have been lost. */
      EmberCpu before = get_thread (scheduler, thread)->cpu;
      if (scheduler->cpus[before].thread == thread)
        vacate (scheduler, before, EMBER_SLICE_CUT);
      get_thread (scheduler, thread)->cpu = cpu;
    }
    state->thread = thread;
  }
  advance (scheduler, state, time_ns);
}

void
ember_scheduler_leave (EmberScheduler *scheduler, EmberCpu cpu, EmberSliceEnd end, gint64 time_ns)
{
  advance (scheduler, &scheduler->cpus[cpu], time_ns);
  vacate (scheduler, cpu, end);
  /* A thread's own event leaves with it. */
  if (!scheduler->per_cpu)
    ember_scheduler_throttle (scheduler, cpu, FALSE, time_ns);
}

void
ember_scheduler_throttle (EmberScheduler *scheduler, EmberCpu cpu, gboolean begins, gint64 time_ns)
{
  Cpu *state = &scheduler->cpus[cpu];

  if (state->is_throttled == begins)
    return;
  if (state->throttling == EMBER_NONE)
    state->throttling = ember_profile_add_track (
        scheduler->profile,
        &(EmberTrack){ .kind = EMBER_TRACK_THROTTLED, .cpu = cpu, .process = EMBER_NONE });
  state->is_throttled = begins;
  ember_points_append (&scheduler->profile->points, state->throttling, time_ns, begins);
}

void
ember_scheduler_lose (EmberScheduler *scheduler, EmberCpu cpu, guint64 n_lost, gint64 time_ns)
{
  Cpu *state = &scheduler->cpus[cpu];

  vacate (scheduler, cpu, EMBER_SLICE_CUT);
  ember_profile_add_gap (scheduler->profile, &(EmberGap){ state->seen_ns, time_ns, cpu, n_lost });
  state->seen_ns = time_ns;
}

guint64
ember_scheduler_take_run_time (EmberScheduler *scheduler, EmberCpu cpu)
{
  guint64 *unsampled_ns = get_unsampled (scheduler, &scheduler->cpus[cpu]);
  guint64 run_ns = *unsampled_ns;

  *unsampled_ns = 0;
  return run_ns;
}

void
ember_scheduler_flush (EmberScheduler *scheduler, gint64 time_ns, gboolean is_end)
{
  for (guint32 cpu = 0; cpu < scheduler->n_cpus; cpu++) {
    /* Until the end, the silence since a CPU's last record may yet turn out to be a loss. */
    if (is_end)
      advance (scheduler, &scheduler->cpus[cpu], time_ns);
    write_slice (scheduler, (EmberCpu) cpu, EMBER_SLICE_CUT);
  }
}

guint64
ember_scheduler_get_running_ns (const EmberScheduler *scheduler)
{
  return scheduler->running_ns;
}
