#include "ingest/sysprof/timeline.h"

#include <math.h>
#include <string.h>

#include "profile/pair-index.h"

typedef struct {
  EmberTrack track;
  EmberTrackId id; /* EMBER_NONE until it has a value to show */
  gboolean is_double;
  gboolean is_mean;    /* of the time since its last value */
  gboolean hides_zero; /* a device that is never used gets no track */
  gboolean is_own;     /* Sysprof's, which is defined before anything is measured */
  gint64 last_ns;
  guint32 ring;
} Counter;

struct _EmberSysprofTimeline {
  EmberProfile *profile;
  GPtrArray *counters;
  GHashTable *by_ring;    /* (ring, id) to one of those */
  GHashTable *by_process; /* (process, id) likewise; NULL if several rings have that id */
  EmberPairIndex groups;  /* (level, group) */
  EmberPairIndex kinds;   /* (the number of those two, name) */
};

EmberSysprofTimeline *
ember_sysprof_timeline_new (EmberProfile *profile)
{
  EmberSysprofTimeline *timeline = g_new0 (EmberSysprofTimeline, 1);

  timeline->profile = profile;
  timeline->counters = g_ptr_array_new_with_free_func (g_free);
  timeline->by_ring = g_hash_table_new_full (g_int64_hash, g_int64_equal, g_free, NULL);
  timeline->by_process = g_hash_table_new_full (g_int64_hash, g_int64_equal, g_free, NULL);
  return timeline;
}

void
ember_sysprof_timeline_free (EmberSysprofTimeline *timeline)
{
  g_ptr_array_unref (timeline->counters);
  g_hash_table_unref (timeline->by_ring);
  g_hash_table_unref (timeline->by_process);
  ember_pair_index_clear (&timeline->groups);
  ember_pair_index_clear (&timeline->kinds);
  g_free (timeline);
}

/* Older GLibs hash only the lower half. */
static guint64
make_key (guint32 owner, guint32 id)
{
  return (guint64) owner << 32 | (guint32) (id + owner * 65599);
}

static void
file_counter (GHashTable *table, guint32 owner, guint32 id, Counter *counter)
{
  guint64 key = make_key (owner, id);

  g_hash_table_insert (table, g_memdup2 (&key, sizeof key), counter);
}

static gboolean
is_taken (const EmberSysprofTimeline *timeline, EmberSysprofScope scope, guint32 id)
{
  gpointer found;

  return g_hash_table_lookup_extended (timeline->by_process,
                                       &(guint64){ make_key (scope.process, id) }, NULL, &found) &&
         (found == NULL || ((const Counter *) found)->ring != scope.ring);
}

static Counter *
find_counter (const EmberSysprofTimeline *timeline, EmberSysprofScope scope, guint32 id)
{
  Counter *own = g_hash_table_lookup (timeline->by_ring, &(guint64){ make_key (scope.ring, id) });

  return own != NULL ? own
                     : g_hash_table_lookup (timeline->by_process,
                                            &(guint64){ make_key (scope.process, id) });
}

static void
add_value (EmberSysprofTimeline *timeline, Counter *counter, gint64 time_ns, guint64 bits)
{
  double value = ember_sysprof_to_double (bits, counter->is_double);

  if (counter->id == EMBER_NONE && (value != 0 || !counter->hides_zero))
    counter->id = ember_profile_add_track (timeline->profile, &counter->track);
  if (counter->id != EMBER_NONE)
    ember_points_append (&timeline->profile->points, counter->id,
                         counter->is_mean ? MIN (counter->last_ns, time_ns) : time_ns,
                         isfinite (value) ? value : NAN);
  counter->last_ns = time_ns;
}

static void
describe (Counter *counter, const EmberSysprofCounter *given, EmberProfile *profile)
{
  static const char *const devices[] = { "Disk", "Network", "CPU Frequency", NULL };
  static const char per_cpu[] = "Total CPU ";
  g_autofree char *label = *given->category != '\0'
                               ? g_strdup_printf ("%s: %s", given->category, given->name)
                               : g_strdup (given->name);
  gboolean is_cpu_use = g_str_equal (given->category, "CPU Percent");
  guint64 cpu;

  counter->track = (EmberTrack){ .cpu = EMBER_NO_CPU, .process = EMBER_NONE };
  counter->hides_zero = g_strv_contains (devices, given->category);
  counter->is_own = counter->hides_zero || is_cpu_use || g_str_equal (label, "Memory: Used");
  counter->is_mean = is_cpu_use;
  if (is_cpu_use && g_str_has_prefix (given->name, per_cpu) &&
      g_ascii_string_to_unsigned (given->name + strlen (per_cpu), 10, 0, EMBER_NO_CPU - 1, &cpu,
                                  NULL)) {
    counter->track.kind = EMBER_TRACK_CPU_USE;
    counter->track.cpu = (EmberCpu) cpu;
  } else {
    counter->track.label = ember_profile_intern (profile, label);
  }
}

void
ember_sysprof_timeline_define (EmberSysprofTimeline *timeline, const EmberSysprofFrame *frame,
                               EmberSysprofScope scope)
{
  for (gsize i = 0; i < frame->n_items; i++) {
    Counter *counter = g_new (Counter, 1);
    EmberSysprofCounter given;

    ember_sysprof_get_counter (frame, i, &given);
    *counter =
        (Counter){ .id = EMBER_NONE, .is_double = given.is_double, .last_ns = frame->time_ns };
    describe (counter, &given, timeline->profile);
    counter->track.process =
        counter->track.kind == EMBER_TRACK_PROGRAM ? scope.process : EMBER_NONE;
    counter->ring = scope.ring;
    g_ptr_array_add (timeline->counters, counter);
    file_counter (timeline->by_ring, scope.ring, given.id, counter);
    file_counter (timeline->by_process, scope.process, given.id,
                  is_taken (timeline, scope, given.id) ? NULL : counter);
    if (!counter->is_own && given.bits != 0)
      add_value (timeline, counter, frame->time_ns, given.bits);
  }
}

void
ember_sysprof_timeline_set (EmberSysprofTimeline *timeline, const EmberSysprofFrame *frame,
                            EmberSysprofScope scope)
{
  for (gsize i = 0; i < frame->n_items; i++) {
    guint64 bits;
    guint32 id = ember_sysprof_get_value (frame, i, &bits);
    Counter *counter = id != 0 ? find_counter (timeline, scope, id) : NULL;

    if (counter != NULL)
      add_value (timeline, counter, frame->time_ns, bits);
    else if (id != 0)
      ember_profile_count (timeline->profile, EMBER_DIAGNOSTIC_SKIPPED, 1);
  }
}

static EmberLogLevel
find_level (guint severity)
{
  return severity & G_LOG_LEVEL_ERROR      ? EMBER_LEVEL_ERROR
         : severity & G_LOG_LEVEL_CRITICAL ? EMBER_LEVEL_CRITICAL
         : severity & G_LOG_LEVEL_WARNING  ? EMBER_LEVEL_WARNING
         : severity & G_LOG_LEVEL_INFO     ? EMBER_LEVEL_INFO
         : severity & G_LOG_LEVEL_DEBUG    ? EMBER_LEVEL_DEBUG
                                           : EMBER_LEVEL_MESSAGE;
}

void
ember_sysprof_timeline_mark (EmberSysprofTimeline *timeline, const EmberSysprofFrame *frame,
                             EmberProcessId process)
{
  EmberProfile *profile = timeline->profile;
  gboolean is_log = frame->type == EMBER_SYSPROF_LOG;
  EmberMarkKind kind = {
    ember_profile_intern (profile, is_log ? frame->log.domain : frame->mark.group),
    ember_profile_intern (profile, is_log ? "log" : frame->mark.name),
    is_log ? find_level (frame->log.severity) : EMBER_LEVEL_NONE,
  };
  guint32 group = ember_pair_index_intern (&timeline->groups, kind.level, (guintptr) kind.group,
                                           (guint32) timeline->groups.n_used);
  EmberMarkKindId id = ember_pair_index_intern (&timeline->kinds, group, (guintptr) kind.name,
                                                profile->n_mark_kinds);

  if (id == profile->n_mark_kinds)
    ember_profile_add_mark_kind (profile, &kind);
  ember_marks_append (
      &profile->marks, id, process, frame->time_ns,
      is_log ? 0 : CLAMP (frame->mark.duration_ns, 0, EMBER_MAX_TIME_NS / 2 - frame->time_ns),
      is_log ? frame->log.message : frame->mark.message);
}
