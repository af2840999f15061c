#include <math.h>

#include "analysis/rebuild/part.h"

static gboolean
is_in_range (const EmberPart *part, gint64 time_ns, gint64 duration_ns)
{
  return time_ns < part->query->to_ns && time_ns + MAX (duration_ns, 1) > part->start_ns;
}

static gint64
clip_duration (const EmberPart *part, gint64 time_ns, gint64 duration_ns)
{
  return ember_part_map_time (part, time_ns + duration_ns) - ember_part_map_time (part, time_ns);
}

static void
copy_slices (EmberPart *part)
{
  const EmberSlices *old = &part->from->slices;

  for (gsize i = 0; i < old->len; i++) {
    gint64 start_ns = old->start_ns[i], duration_ns = old->duration_ns[i];

    if (is_in_range (part, start_ns, duration_ns) && part->thread_passes[old->thread[i]] &&
        ember_part_has_cpu (part, old->cpu[i]))
      ember_slices_append (&part->builder->profile->slices, ember_part_map_time (part, start_ns),
                           clip_duration (part, start_ns, duration_ns),
                           ember_part_copy_thread (part, old->thread[i]), old->cpu[i],
                           start_ns + duration_ns > part->end_ns ? EMBER_SLICE_CUT : old->end[i]);
  }
}

static void
copy_gaps (EmberPart *part)
{
  for (guint32 i = 0; i < part->from->n_gaps; i++) {
    EmberGap gap = part->from->gaps[i];

    if (!is_in_range (part, gap.start_ns, gap.end_ns - gap.start_ns) ||
        (gap.cpu != EMBER_NO_CPU && !ember_part_has_cpu (part, gap.cpu)))
      continue;
    gap.start_ns = ember_part_map_time (part, gap.start_ns);
    gap.end_ns = ember_part_map_time (part, gap.end_ns);
    ember_profile_add_gap (part->builder->profile, &gap);
  }
}

/* The value that holds at the start of the range is dated there. @filled has the new tracks that
 * this part has points in, since two of its own that are called alike are still two. */
static void
copy_track (EmberPart *part, EmberTrack track, GHashTable *filled)
{
  const EmberPoints *old = &part->from->points;
  EmberProfile *profile = part->builder->profile;
  gsize first = track.first_point, end = first + track.n_points;

  while (end > first && old->time_ns[end - 1] >= part->query->to_ns)
    end--;
  while (first + 1 < end && old->time_ns[first + 1] <= part->start_ns)
    first++;
  while (first < end && isnan (old->value[first]))
    first++;
  if (first == end)
    return;

  if (track.process != EMBER_NONE)
    track.process = ember_part_copy_process (part, track.process);

  EmberTrackId id = ember_builder_add_track (part->builder, &track);
  if (!g_hash_table_add (filled, GUINT_TO_POINTER (id)))
    id = ember_profile_add_track (profile, &track);
  for (gsize i = first; i < end; i++)
    ember_points_append (&profile->points, id, ember_part_map_time (part, old->time_ns[i]),
                         old->value[i]);

  /* The last value says nothing of the part that follows. */
  gint64 end_ns = ember_part_map_time (part, part->end_ns);
  if (end_ns < profile->duration_ns && !isnan (old->value[end - 1]))
    ember_points_append (&profile->points, id, end_ns, NAN);
}

static void
copy_tracks (EmberPart *part)
{
  g_autoptr (GHashTable) filled = g_hash_table_new (NULL, NULL);

  for (EmberTrackId id = 0; id < part->from->n_tracks; id++) {
    const EmberTrack *track = &part->from->tracks[id];

    if ((track->cpu == EMBER_NO_CPU || ember_part_has_cpu (part, track->cpu)) &&
        (track->process == EMBER_NONE || part->process_passes[track->process]))
      copy_track (part, *track, filled);
  }
}

static void
copy_marks (EmberPart *part)
{
  const EmberMarks *old = &part->from->marks;
  g_autofree guint32 *kinds = g_new0 (guint32, part->from->n_mark_kinds);

  for (gsize i = 0; i < old->len; i++) {
    EmberProcessId process = old->process[i];
    guint32 *kind = &kinds[old->kind[i]];

    /* One of no known process may be of a process that is left out. */
    if (!is_in_range (part, old->time_ns[i], old->duration_ns[i]) ||
        (process == EMBER_NONE ? ember_part_filters_tasks (part) : !part->process_passes[process]))
      continue;
    if (*kind == 0)
      *kind =
          1 + ember_builder_add_mark_kind (part->builder, &part->from->mark_kinds[old->kind[i]]);
    ember_marks_append (&part->builder->profile->marks, *kind - 1,
                        process != EMBER_NONE ? ember_part_copy_process (part, process) : process,
                        ember_part_map_time (part, old->time_ns[i]),
                        clip_duration (part, old->time_ns[i], old->duration_ns[i]),
                        old->message[i]);
  }
}

void
ember_part_copy_timeline (EmberPart *part)
{
  copy_slices (part);
  copy_gaps (part);
  copy_tracks (part);
  copy_marks (part);
}
