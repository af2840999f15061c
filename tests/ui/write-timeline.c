/* write-timeline OUT [SAMPLES CPUS THREADS]: a capture of 2 s with all that the timeline can show,
 * much of which no machine gives on demand. Without the numbers it is the same every time.
 *
 * "writer" of "server" sleeps in flush_log() from 0.2 s to 1 s, and then wakes "worker", which has
 * waited for a lock in commit(). The seventh frame, from 0.7 s to 0.9 s, is the slow one. With the
 * numbers, a process "crowd" runs and waits that often, on that many more CPUs. */
#include <math.h>

#include "store/store.h"
#include "support/profile-text.h"

#define MS G_GINT64_CONSTANT (1000000)
#define DURATION_NS (2000 * MS)

/* The samples only bring the stacks and threads: each stands for one of these. */
enum {
  COMPUTE,
  SAVE,
  COMMIT,
  FLUSH,
  POLL,
  SYNC,
  N_STACKS
};
static const char *const stacks = "main;work;compute 1 thread=server/worker\n"
                                  "main;save 1 thread=server/writer\n"
                                  "main;work;commit;libc.so.6`pthread_mutex_lock 1\n"
                                  "main;save;flush_log;libc.so.6`nanosleep 1\n"
                                  "main;serve;libc.so.6`epoll_wait 1\n"
                                  "main;save;libc.so.6`fsync 1\n"
                                  "main 1 state=blocked";
enum {
  WORKER,
  WRITER,
  APP
};

typedef struct {
  EmberProfile *profile;
  EmberStackId stacks[N_STACKS];
} Writer;

static void
run (const Writer *self, EmberThreadId thread, EmberCpu cpu, guint stack, gint64 from_ns,
     gint64 to_ns)
{
  EmberProfile *profile = self->profile;

  ember_slices_append (&profile->slices, from_ns, to_ns - from_ns, thread, cpu,
                       EMBER_SLICE_BLOCKED);
  for (gint64 time_ns = from_ns; time_ns < to_ns; time_ns += MS)
    ember_series_append (&profile->series[0], time_ns, thread, cpu, self->stacks[stack],
                         &(guint64){ (guint64) MIN (MS, to_ns - time_ns) });
}

static void
block (const Writer *self, EmberThreadId thread, guint stack, gint64 from_ns, gint64 to_ns,
       EmberThreadId waker)
{
  ember_series_append_wait (
      &self->profile->series[self->profile->waits],
      &(EmberWait){ .time_ns = from_ns,
                    .duration_ns = to_ns - from_ns,
                    .thread = thread,
                    .stack = self->stacks[stack],
                    .wake = waker != EMBER_NONE ? EMBER_WAKE_THREAD : EMBER_WAKE_INTERRUPT,
                    .waker = waker,
                    .waker_stack = waker != EMBER_NONE ? self->stacks[SAVE] : EMBER_NONE });
}

static void
add_story (const Writer *self)
{
  run (self, WORKER, 0, COMPUTE, 0, 200 * MS);
  block (self, WORKER, COMMIT, 200 * MS, 1000 * MS, WRITER);
  run (self, WORKER, 0, COMPUTE, 1000 * MS, 1700 * MS);
  block (self, WORKER, POLL, 1700 * MS, DURATION_NS, EMBER_NONE);
  run (self, WRITER, 1, SAVE, 0, 200 * MS);
  block (self, WRITER, FLUSH, 200 * MS, 1000 * MS, EMBER_NONE);
  run (self, WRITER, 1, SAVE, 1000 * MS, 1100 * MS);
  block (self, WRITER, SYNC, 1100 * MS, 1700 * MS, EMBER_NONE);
  run (self, WRITER, 0, SAVE, 1700 * MS, DURATION_NS);
  block (self, APP, POLL, 0, DURATION_NS, EMBER_NONE);
  ember_profile_add_gap (self->profile, &(EmberGap){ 500 * MS, 650 * MS, 0, 12 });
}

/* @points holds milliseconds and values in turn. */
static EmberTrackId
add_track (EmberProfile *profile, EmberTrack track, const double *points, gsize n)
{
  EmberTrackId id = ember_profile_add_track (profile, &track);

  for (gsize i = 0; i < n; i++)
    ember_points_append (&profile->points, id, (gint64) points[2 * i] * MS, points[2 * i + 1]);
  return id;
}

static void
add_tracks (EmberProfile *profile)
{
  add_track (profile, (EmberTrack){ EMBER_TRACK_RESIDENT, NULL, EMBER_NO_CPU, 0, 0, 0 },
             (double[]){ 0, 1e7, 300, 4e7, 1200, 2.5e8, 1201, 6e7, 1800, NAN }, 5);
  add_track (profile, (EmberTrack){ EMBER_TRACK_DISK_WRITE, "sda", EMBER_NO_CPU, EMBER_NONE, 0, 0 },
             (double[]){ 0, 0, 1100, 8e7, 1700, 0 }, 3);
  add_track (profile, (EmberTrack){ EMBER_TRACK_DISK_READ, "sda", EMBER_NO_CPU, EMBER_NONE, 0, 0 },
             (double[]){ 0, 0 }, 1);
  add_track (profile, (EmberTrack){ EMBER_TRACK_CORE_TYPE, "big", 0, EMBER_NONE, 0, 0 },
             (double[]){ 0, 1024 }, 1);
  add_track (profile, (EmberTrack){ EMBER_TRACK_CORE_TYPE, "little", 1, EMBER_NONE, 0, 0 },
             (double[]){ 0, 400 }, 1);
  add_track (profile, (EmberTrack){ EMBER_TRACK_CPU_ONLINE, NULL, 1, EMBER_NONE, 0, 0 },
             (double[]){ 0, 1, 1500, 0 }, 2);
  add_track (profile, (EmberTrack){ EMBER_TRACK_THROTTLED, NULL, 0, EMBER_NONE, 0, 0 },
             (double[]){ 0, 0, 1300, 1, 1500, 0 }, 3);
}

static void
add_marks (EmberProfile *profile)
{
  EmberMarkKindId frame =
      ember_profile_add_mark_kind (profile, &(EmberMarkKind){ "gtk", "frame", 0 });
  EmberMarkKindId layout =
      ember_profile_add_mark_kind (profile, &(EmberMarkKind){ "gtk", "layout", 0 });
  EmberMarkKindId warning =
      ember_profile_add_mark_kind (profile, &(EmberMarkKind){ "gtk", "log", EMBER_LEVEL_WARNING });

  for (gint64 i = 1; i < 20; i += i == 7 ? 3 : 1) {
    gint64 length_ns = i == 7 ? 200 * MS : 12 * MS;

    ember_marks_append (&profile->marks, layout, 0, i * 100 * MS, length_ns / 2, NULL);
    ember_marks_append (&profile->marks, frame, 0, i * 100 * MS, length_ns, "<b>window</b> & all");
  }
  ember_marks_append (&profile->marks, warning, 0, 900 * MS, 0, "A frame was dropped");
}

/* Each thread keeps to a CPU, and takes turns with the others there. */
static void
add_crowd (const Writer *self, gint64 n_samples, guint n_cpus, guint n_threads)
{
  EmberProfile *profile = self->profile;
  EmberProcessId process = ember_profile_add_process (
      profile, &(EmberProcess){ .pid = 9000, .name = "crowd", .end_ns = EMBER_STILL_RUNNING });
  EmberTrackId track = add_track (
      profile, (EmberTrack){ EMBER_TRACK_RESIDENT, NULL, EMBER_NO_CPU, process, 0, 0 }, NULL, 0);
  EmberMarkKindId task =
      ember_profile_add_mark_kind (profile, &(EmberMarkKind){ "pool", "task", 0 });
  EmberThreadId first = profile->n_threads;
  guint per_cpu = MAX (n_threads / n_cpus, 1);
  gint64 turn_ns = MAX (DURATION_NS / MAX (n_samples / n_cpus, 1), 4);
  g_autoptr (GRand) rand = g_rand_new_with_seed (1);

  for (guint i = 0; i < per_cpu * n_cpus; i++) {
    g_autofree char *name = g_strdup_printf ("pool-%u", i);

    ember_profile_add_thread (
        profile, &(EmberThread){ 9000 + (gint32) i, process, name, 0, EMBER_STILL_RUNNING });
    if (i < n_cpus)
      ember_profile_add_cpu (profile, (EmberCpu) (2 + i));
  }
  for (gint64 turn = 0; (turn + per_cpu) * turn_ns <= DURATION_NS; turn++) {
    gint64 start_ns = turn * turn_ns;

    for (guint cpu = 0; cpu < n_cpus; cpu++) {
      EmberThreadId thread = first + cpu * per_cpu + (guint) (turn % per_cpu);
      gint64 end_ns = start_ns + (gint64) ((double) turn_ns * g_rand_double_range (rand, 0.5, 1));

      run (self, thread, (EmberCpu) (2 + cpu), COMPUTE, start_ns, end_ns);
      block (self, thread, start_ns / (300 * MS) % 2 ? COMMIT : POLL, end_ns,
             start_ns + per_cpu * turn_ns, WRITER);
    }
    ember_points_append (&profile->points, track, start_ns,
                         (double) start_ns * g_rand_double (rand));
    ember_marks_append (&profile->marks, task, process, start_ns, turn_ns / 2, NULL);
  }
}

/* With the frames, stacks and threads of @model, but none of its rows. */
static EmberProfile *
copy_tables (const EmberProfile *model)
{
  EmberProfile *profile = ember_profile_new ();

  for (guint32 i = 0; i < model->n_modules; i++)
    ember_profile_add_module (profile, &model->modules[i]);
  for (guint32 i = 0; i < model->n_frames; i++)
    ember_profile_add_frame (profile, model->frames[i].module, model->frames[i].offset);
  for (guint32 i = 0; i < model->n_stacks; i++)
    ember_profile_add_stack (profile, model->stacks[i].parent, model->stacks[i].frame);
  for (guint32 i = 0; i < model->n_processes; i++)
    ember_profile_add_process (profile, &model->processes[i]);
  for (guint32 i = 0; i < model->n_threads; i++)
    ember_profile_add_thread (profile, &model->threads[i]);
  ember_profile_add_series (profile, 1);
  ember_profile_add_waits (profile);
  for (guint32 i = 0; i < model->n_metrics; i++)
    ember_profile_add_metric (profile, &model->metrics[i]);
  ember_profile_add_cpu (profile, 0);
  ember_profile_add_cpu (profile, 1);
  ember_profile_set_property (profile, EMBER_PROPERTY_FORMAT, "ember");
  profile->complete = TRUE;
  profile->duration_ns = DURATION_NS;
  return profile;
}

int
main (int argc, char **argv)
{
  g_autoptr (EmberProfile) model = profile_from_text (stacks);
  g_autoptr (EmberProfile) profile = copy_tables (model);
  g_autoptr (GError) error = NULL;
  Writer writer = { .profile = profile };

  g_assert_true (argc == 2 || argc == 5);
  for (guint i = 0; i < N_STACKS; i++)
    writer.stacks[i] = model->series[0].stack[i];
  add_story (&writer);
  add_tracks (profile);
  add_marks (profile);
  if (argc == 5)
    add_crowd (&writer, g_ascii_strtoll (argv[2], NULL, 10),
               (guint) g_ascii_strtoull (argv[3], NULL, 10),
               (guint) g_ascii_strtoull (argv[4], NULL, 10));
  ember_profile_freeze (profile);

  g_autoptr (EmberProfile) named = ember_profile_with_names (profile, model->names);
  ember_store_write (named, argv[1], &error);
  g_assert_no_error (error);
  return 0;
}
