/* write-busy OUT SAMPLES [SEED]: a whole-system capture of a busy machine, at 1 kHz on 64 CPUs.
 *
 * It has 2,000 threads in 300 processes of 12 programs. For every 100 samples there are 10 stack
 * nodes, 10 slices, about 15 waits and a mark; for every 5,000 a gap, all in one stretch. Threads
 * move between CPUs, a few of them do most of the work, and the load comes and goes. */
#include <math.h>

#include "busy-stacks.h"
#include "store/store.h"

#define MS G_GINT64_CONSTANT (1000000)
#define N_CPUS 64
#define MEAN_SLICE_NS (10 * MS)
#define SAMPLES_PER_STACK 10
#define SAMPLES_PER_MARK 100
#define SAMPLES_PER_GAP 5000
#define POINT_EVERY_NS (100 * MS)

static const char *const programs[] = { "server", "database", "cc1plus", "indexer",
                                        "proxy",  "cache",    "python",  "queue",
                                        "agent",  "logger",   "backup",  "shell" };
static const struct {
  guint n_processes;
  guint n_threads; /* of each */
} crews[] = { { 1, 1000 }, { 1, 400 }, { 200, 1 }, { 2, 60 }, { 8, 8 }, { 1, 48 },
              { 40, 1 },   { 1, 40 },  { 1, 24 },  { 1, 16 }, { 4, 2 }, { 40, 1 } };

typedef struct {
  guint program;
  gboolean is_running;
  gboolean was_preempted;
  gint64 since_ns;
  EmberCpu cpu;
  EmberStackId stack; /* of its last sample */
} Thread;

typedef struct {
  EmberThreadId thread; /* or EMBER_NONE */
  gint64 until_ns;
  gint64 busy_ns; /* since the last point */
} Cpu;

typedef struct {
  EmberProfile *profile;
  BusyStacks *stacks;
  GRand *rand;
  Thread *threads;
  Cpu cpus[N_CPUS];
} Machine;

static double
chance (Machine *self)
{
  return g_rand_double (self->rand);
}

/* Mostly short, now and then many times the mean. */
static gint64
draw_length (Machine *self, double mean_ns)
{
  return 1000 + (gint64) (mean_ns * pow (log (1 - chance (self)), 2) / 2);
}

static void
add_threads (Machine *self)
{
  EmberProfile *profile = self->profile;
  GArray *threads = g_array_new (FALSE, FALSE, sizeof (Thread));

  for (guint program = 0; program < G_N_ELEMENTS (crews); program++) {
    for (guint i = 0; i < crews[program].n_processes; i++) {
      gint32 pid = 1000 + (gint32) profile->n_threads;
      EmberProcessId process = ember_profile_add_process (
          profile,
          &(EmberProcess){ .pid = pid, .name = programs[program], .end_ns = EMBER_STILL_RUNNING });

      for (guint j = 0; j < crews[program].n_threads; j++) {
        g_autofree char *name = g_strdup_printf ("worker-%u", j);

        ember_profile_add_thread (profile, &(EmberThread){ pid + (gint32) j, process,
                                                           j > 0 ? name : programs[program], 0,
                                                           EMBER_STILL_RUNNING });
        g_array_append_vals (threads, &(Thread){ .program = program }, 1);
      }
    }
  }
  self->threads = (Thread *) (gpointer) g_array_free (threads, FALSE);
}

static void
end_wait (Machine *self, EmberThreadId id, gint64 now_ns, gboolean is_over)
{
  EmberProfile *profile = self->profile;
  const Thread *thread = &self->threads[id];
  BusyBlock block = (BusyBlock) g_rand_int_range (self->rand, 0, BUSY_N_BLOCKS);
  EmberThreadId waker = self->cpus[g_rand_int_range (self->rand, 0, N_CPUS)].thread;
  EmberWait wait = {
    thread->since_ns,     now_ns - thread->since_ns, id,         thread->cpu, thread->stack,
    EMBER_WAIT_PREEMPTED, EMBER_WAKE_UNKNOWN,        EMBER_NONE, EMBER_NONE
  };

  if (!thread->was_preempted) {
    wait.state = EMBER_WAIT_BLOCKED;
    wait.stack = busy_stacks_block (self->stacks, thread->program, block);
    wait.wake = is_over ? EMBER_WAKE_INTERRUPT : EMBER_WAKE_NOT_YET;
  }
  if (!thread->was_preempted && is_over && wait.duration_ns > 1) {
    gint64 queued_ns = draw_length (self, 50000) % wait.duration_ns;

    if (block <= BUSY_CONDITION && waker != EMBER_NONE) {
      wait.wake = EMBER_WAKE_THREAD;
      wait.waker = waker;
      wait.waker_stack = self->threads[waker].stack;
    }
    wait.duration_ns -= queued_ns;
    ember_series_append_wait (&profile->series[profile->waits], &wait);
    wait.state = EMBER_WAIT_WOKEN;
    wait.time_ns = now_ns - queued_ns;
    wait.duration_ns = queued_ns;
  }
  ember_series_append_wait (&profile->series[profile->waits], &wait);
}

static void
leave (Machine *self, EmberCpu cpu, gint64 now_ns)
{
  EmberThreadId id = self->cpus[cpu].thread;
  Thread *thread = &self->threads[id];

  thread->was_preempted = chance (self) < 0.5;
  ember_slices_append (&self->profile->slices, thread->since_ns, now_ns - thread->since_ns, id, cpu,
                       thread->was_preempted ? EMBER_SLICE_PREEMPTED : EMBER_SLICE_BLOCKED);
  thread->is_running = FALSE;
  thread->since_ns = now_ns;
  self->cpus[cpu].thread = EMBER_NONE;
}

static void
switch_threads (Machine *self, EmberCpu cpu)
{
  gint64 now_ns = self->cpus[cpu].until_ns;
  double load = 0.85 + 0.15 * sin ((double) now_ns / 3e9) * sin ((double) now_ns / 2e8);
  /* The busy threads are strewn over the programs. */
  EmberThreadId id = (EmberThreadId) (pow (chance (self), 4) * self->profile->n_threads) * 787 %
                     self->profile->n_threads;
  Thread *thread = &self->threads[id];

  if (self->cpus[cpu].thread != EMBER_NONE)
    leave (self, cpu, now_ns);
  if (thread->is_running || thread->since_ns >= now_ns) {
    self->cpus[cpu].until_ns += 1000;
    return;
  }
  self->cpus[cpu].until_ns += draw_length (self, MEAN_SLICE_NS);
  if (chance (self) > load)
    return;
  end_wait (self, id, now_ns, TRUE);
  *thread = (Thread){ thread->program, TRUE, FALSE, now_ns, cpu, thread->stack };
  self->cpus[cpu].thread = id;
}

static void
take_sample (Machine *self, EmberCpu cpu, gint64 now_ns, gsize n_samples)
{
  EmberProfile *profile = self->profile;
  EmberThreadId id = self->cpus[cpu].thread;
  Thread *thread = &self->threads[id];
  gsize n = profile->series[0].len + 1;

  thread->stack =
      busy_stacks_sample (self->stacks, thread->program, (double) n / (double) n_samples);
  self->cpus[cpu].busy_ns += MS;
  ember_series_append (&profile->series[0], now_ns, id, cpu, thread->stack,
                       &(guint64){ (guint64) (MS + g_rand_int_range (self->rand, -4000, 4000)) });
  if (n % SAMPLES_PER_MARK == 0) {
    g_autofree char *message = g_strdup_printf ("GET /item/%u", id);
    gint64 length_ns = draw_length (self, MS) % now_ns;

    ember_marks_append (&profile->marks, id % profile->n_mark_kinds, profile->threads[id].process,
                        now_ns - length_ns, length_ns, message);
  }
  if (n % (SAMPLES_PER_GAP / 50) == 0 && n * 50 / n_samples == 20)
    ember_profile_add_gap (profile, &(EmberGap){ now_ns - MS / 10, now_ns, cpu, 1 });
}

static void
add_points (Machine *self, gint64 now_ns)
{
  for (EmberCpu cpu = 0; cpu < N_CPUS; cpu++) {
    ember_points_append (&self->profile->points, cpu, now_ns,
                         100.0 * (double) self->cpus[cpu].busy_ns / POINT_EVERY_NS);
    self->cpus[cpu].busy_ns = 0;
  }
  ember_points_append (&self->profile->points, N_CPUS, now_ns,
                       1e9 + sqrt ((double) now_ns) * (900 + 100 * chance (self)));
}

static void
run (Machine *self, gsize n_samples)
{
  EmberProfile *profile = self->profile;
  gint64 now_ns = 0;

  for (EmberCpu cpu = 0; profile->series[0].len < n_samples; cpu = (cpu + 1) % N_CPUS) {
    now_ns += MS / N_CPUS;
    while (self->cpus[cpu].until_ns <= now_ns)
      switch_threads (self, cpu);
    if (self->cpus[cpu].thread != EMBER_NONE)
      take_sample (self, cpu, now_ns, n_samples);
    if (now_ns % POINT_EVERY_NS == 0)
      add_points (self, now_ns);
  }
  profile->duration_ns = now_ns + 1;
  for (EmberThreadId id = 0; id < profile->n_threads; id++)
    if (self->threads[id].is_running)
      leave (self, self->threads[id].cpu, profile->duration_ns);
    else
      end_wait (self, id, profile->duration_ns, FALSE);
}

static void
add_tables (Machine *self)
{
  static const char *const marks[] = { "request", "query", "render" };
  EmberProfile *profile = self->profile;
  EmberSeriesId samples = ember_profile_add_series (profile, 1);
  EmberSeriesId waits = ember_profile_add_waits (profile);
  const EmberMetric metrics[] = { { EMBER_METRIC_CPU, EMBER_UNIT_NANOSECONDS, samples, 0, FALSE },
                                  { EMBER_METRIC_WALL, EMBER_UNIT_NANOSECONDS, samples, 0, TRUE },
                                  { EMBER_METRIC_WAIT, EMBER_UNIT_NANOSECONDS, waits, 0, FALSE } };

  for (guint i = 0; i < G_N_ELEMENTS (metrics); i++)
    ember_profile_add_metric (profile, &metrics[i]);
  for (guint i = 0; i < G_N_ELEMENTS (marks); i++)
    ember_profile_add_mark_kind (profile, &(EmberMarkKind){ "shop", marks[i], 0 });
  for (EmberCpu cpu = 0; cpu < N_CPUS; cpu++) {
    ember_profile_add_cpu (profile, cpu);
    ember_profile_add_track (profile,
                             &(EmberTrack){ EMBER_TRACK_CPU_USE, NULL, cpu, EMBER_NONE, 0, 0 });
    self->cpus[cpu].thread = EMBER_NONE;
  }
  add_threads (self);
  ember_profile_add_track (profile,
                           &(EmberTrack){ EMBER_TRACK_RESIDENT, NULL, EMBER_NO_CPU, 0, 0, 0 });
  ember_profile_set_property (profile, EMBER_PROPERTY_FORMAT, "ember");
  ember_profile_set_property (profile, EMBER_PROPERTY_TARGET, "system");
  profile->complete = TRUE;
}

int
main (int argc, char **argv)
{
  g_assert_true (argc == 3 || argc == 4);

  gsize n_samples = g_ascii_strtoull (argv[2], NULL, 10);
  g_autoptr (GRand) rand = g_rand_new_with_seed (1);
  g_autoptr (EmberProfile) profile = ember_profile_new ();
  g_autoptr (BusyStacks) stacks = busy_stacks_new (profile, programs, G_N_ELEMENTS (programs),
                                                   (guint32) (n_samples / SAMPLES_PER_STACK), rand);
  g_autoptr (GError) error = NULL;
  Machine machine = { .profile = profile, .stacks = stacks, .rand = rand };

  /* The programs are the same in every run. */
  if (argc == 4)
    g_rand_set_seed (rand, (guint32) g_ascii_strtoull (argv[3], NULL, 10));
  add_tables (&machine);
  for (EmberThreadId id = 0; id < profile->n_threads; id++)
    machine.threads[id].stack = busy_stacks_sample (stacks, machine.threads[id].program, 0);
  run (&machine, n_samples);
  ember_profile_count (profile, EMBER_DIAGNOSTIC_LOST, profile->n_gaps);
  ember_profile_freeze (profile);
  g_free (machine.threads);

  g_autoptr (EmberProfile) named =
      ember_profile_with_names (profile, busy_stacks_get_names (stacks));
  ember_store_write (named, argv[1], &error);
  g_assert_no_error (error);
  g_print ("%zu samples, %zu waits, %zu slices, %u stack nodes, %u functions, %u threads\n",
           profile->series[0].len, profile->series[profile->waits].len, profile->slices.len,
           profile->n_stacks, named->names->n_functions, profile->n_threads);
  return 0;
}
