#include "record/tracks/collector.h"

#include <math.h>

#include "profile/afterlife.h"
#include "record/system.h"

typedef struct {
  EmberTrack key; /* labels are interned, so equal ones are the same */
  EmberTrackId id;
  gint64 time_ns; /* of its last point */
  double value;
  double peak;
} Track;

struct _EmberCollector {
  EmberProfile *profile;
  gint32 command_pid;
  GHashTable *tracks;  /* a set of Track */
  GPtrArray *living;   /* those of processes that have yet to end */
  GHashTable *latest;  /* by pid: its last EmberProcessId, plus 1 */
  GArray *predecessor; /* by EmberProcessId: the one that had its pid before, or EMBER_NONE */
  gint64 closed_ns;    /* processes that ended before this take no more readings */
};

static guint
hash_track (gconstpointer data)
{
  const EmberTrack *key = data;

  return ((key->process * 31 + key->cpu) * 31 + key->kind) ^ g_direct_hash (key->label);
}

static gboolean
equal_tracks (gconstpointer first, gconstpointer second)
{
  const EmberTrack *a = first;
  const EmberTrack *b = second;

  return a->kind == b->kind && a->label == b->label && a->cpu == b->cpu && a->process == b->process;
}

EmberCollector *
ember_collector_new (EmberProfile *profile, gint32 command_pid)
{
  EmberCollector collector = {
    .profile = profile,
    .command_pid = command_pid,
    .tracks = g_hash_table_new_full (hash_track, equal_tracks, g_free, NULL),
    .living = g_ptr_array_new (),
    .latest = g_hash_table_new (NULL, NULL),
    .predecessor = g_array_new (FALSE, FALSE, sizeof (EmberProcessId)),
  };

  return g_memdup2 (&collector, sizeof collector);
}

void
ember_collector_free (EmberCollector *collector)
{
  g_hash_table_unref (collector->tracks);
  g_hash_table_unref (collector->latest);
  g_ptr_array_unref (collector->living);
  g_array_unref (collector->predecessor);
  g_free (collector);
}

static EmberProcessId
find_latest (const EmberCollector *collector, gint32 pid)
{
  return GPOINTER_TO_UINT (g_hash_table_lookup (collector->latest, GINT_TO_POINTER (pid))) - 1;
}

static void
index_processes (EmberCollector *collector)
{
  for (EmberProcessId id = collector->predecessor->len; id < collector->profile->n_processes;
       id++) {
    gint32 pid = collector->profile->processes[id].pid;
    EmberProcessId before = find_latest (collector, pid);

    g_array_append_val (collector->predecessor, before);
    g_hash_table_insert (collector->latest, GINT_TO_POINTER (pid), GUINT_TO_POINTER (id + 1));
  }
}

/* The program that @pid was running at @time_ns, or EMBER_NONE. */
static EmberProcessId
find_process (const EmberCollector *collector, gint32 pid, gint64 time_ns)
{
  const EmberProcess *processes = collector->profile->processes;
  EmberProcessId id = find_latest (collector, pid);

  while (id != EMBER_NONE && processes[id].start_ns > time_ns)
    id = g_array_index (collector->predecessor, EmberProcessId, id);
  return id != EMBER_NONE && time_ns < processes[id].end_ns &&
                 processes[id].end_ns >= collector->closed_ns
             ? id
             : EMBER_NONE;
}

static void
add_point (EmberCollector *collector, Track *track, gint64 time_ns, double value)
{
  if (value == track->value || (isnan (value) && isnan (track->value)))
    return;
  track->time_ns = MAX (time_ns, track->time_ns);
  track->value = value;
  track->peak = fmax (track->peak, value);
  ember_points_append (&collector->profile->points, track->id, track->time_ns, value);
}

static Track *
add_track (EmberCollector *collector, const EmberTrack *key)
{
  Track *track = g_new (Track, 1);

  *track = (Track){ *key, ember_profile_add_track (collector->profile, key), 0, NAN, 0 };
  g_hash_table_add (collector->tracks, track);
  if (key->process == EMBER_NONE)
    return track;

  const EmberProcess *process = &collector->profile->processes[key->process];
  g_ptr_array_add (collector->living, track);
  if (key->kind == EMBER_TRACK_RESIDENT && process->pid == collector->command_pid &&
      process->start_ns > 0)
    add_point (collector, track, process->start_ns, 0);
  return track;
}

static void
add_reading (EmberCollector *collector, const EmberTrackValue *reading)
{
  const EmberSubject *subject = &reading->subject;
  EmberTrack key = { subject->kind, subject->label, subject->cpu, .process = EMBER_NONE };

  if (subject->pid != 0 &&
      (key.process = find_process (collector, subject->pid, reading->time_ns)) == EMBER_NONE)
    return;

  Track *track = g_hash_table_lookup (collector->tracks, &key);
  if (track == NULL && !isnan (reading->value))
    track = add_track (collector, &key);
  if (track != NULL)
    add_point (collector, track, reading->time_ns, reading->value);
  if (subject->kind == EMBER_TRACK_RECORDER_MEMORY)
    ember_profile_raise (collector->profile, EMBER_DIAGNOSTIC_RECORDER_MEMORY,
                         (guint64) reading->value);
}

static void
add_readings (EmberCollector *collector, EmberReadings *readings)
{
  g_autoptr (GArray) taken = ember_readings_take (readings, collector->profile->duration_ns);

  index_processes (collector);
  for (guint i = 0; i < taken->len; i++)
    add_reading (collector, &g_array_index (taken, EmberTrackValue, i));
}

static void
end_tracks (EmberCollector *collector)
{
  for (guint i = collector->living->len; i-- > 0;) {
    Track *track = collector->living->pdata[i];
    gint64 end_ns = collector->profile->processes[track->key.process].end_ns;

    if (end_ns < collector->profile->duration_ns) {
      add_point (collector, track, end_ns, NAN);
      g_ptr_array_remove_index_fast (collector->living, i);
      g_hash_table_remove (collector->tracks, track);
    }
  }
  collector->closed_ns = collector->profile->duration_ns;
}

static gboolean
is_long_gone (gpointer pid, gpointer latest, gpointer data)
{
  const EmberProfile *profile = data;

  return ember_is_long_gone (profile->processes[GPOINTER_TO_UINT (latest) - 1].end_ns,
                             profile->duration_ns);
}

void
ember_collector_take (EmberCollector *collector, EmberReadings *readings)
{
  add_readings (collector, readings);
  end_tracks (collector);
  g_hash_table_foreach_remove (collector->latest, is_long_gone, collector->profile);
}

/* It was reached after the last reading, or that would have shown it. */
static void
add_last_peak (EmberCollector *collector, double peak)
{
  EmberTrack key = { EMBER_TRACK_RESIDENT, NULL, EMBER_NO_CPU, .process = 0 };
  Track *track = g_hash_table_lookup (collector->tracks, &key);
  const EmberProcess *process = &collector->profile->processes[0];

  if (track == NULL)
    track = add_track (collector, &key);
  if (peak > track->peak && !isnan (track->value))
    add_point (collector, track, MAX (process->end_ns - EMBER_NS_PER_MS, process->start_ns), peak);
}

void
ember_collector_finish (EmberCollector *collector, EmberReadings *readings, guint64 peak_bytes)
{
  const EmberProfile *profile = collector->profile;

  add_readings (collector, readings);
  if (peak_bytes > 0 && profile->n_processes == 1 &&
      profile->processes[0].end_ns != EMBER_STILL_RUNNING &&
      profile->processes[0].end_ns >= collector->closed_ns)
    add_last_peak (collector, (double) peak_bytes);
  end_tracks (collector);
}
