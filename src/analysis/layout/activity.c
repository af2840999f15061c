#include "analysis/layout/activity.h"

#include <string.h>

#include "analysis/layout/cover.h"
#include "analysis/layout/sample-slices.h"

#define TRACKS_PER_PIXEL 8
#define WIDEST_BIN 8

/* A group's lane is the sum of its threads' tracks. One with more threads than there are CPUs gets
 * a track per CPU instead, so that no lane sums more tracks than that. */
struct _EmberActivityIndex {
  EmberCoverSource source;
  EmberSlices estimate;
  guint8 *thread_channel;
  guint8 *cpu_passes;
  EmberCover *tracks; /* of each CPU, of each thread, then those of groups */
  gsize n_tracks;
  gsize *group_tracks; /* by group: the first of its tracks, or 0 */
  guint32 *rows;
};

gboolean
ember_query_passes_thread (const EmberQuery *query, const EmberProfile *profile,
                           EmberThreadId thread)
{
  return (query->threads.len == 0 || ember_id_set_contains (&query->threads, thread)) &&
         (query->processes.len == 0 ||
          ember_id_set_contains (&query->processes, profile->threads[thread].process));
}

gboolean
ember_query_passes_cpu (const EmberQuery *query, EmberCpu cpu)
{
  return query->cpus.len == 0 || ember_id_set_contains (&query->cpus, cpu);
}

guint32 *
ember_profile_index_cpus (const EmberProfile *profile)
{
  guint32 *index = g_new (guint32, EMBER_NO_CPU + 1);

  memset (index, 0xff, (EMBER_NO_CPU + 1) * sizeof *index);
  for (guint32 i = 0; i < profile->n_cpus; i++)
    index[profile->cpus[i]] = i;
  return index;
}

/* Counts the rows of each track, or with @fill appends them. */
static void
deal_slices (EmberActivity *self, const guint32 *cpu_index, gboolean fill)
{
  struct _EmberActivityIndex *index = self->index;
  const EmberSlices *slices = index->source.slices;

  for (guint32 row = 0; row < MIN (slices->len, G_MAXUINT32); row++) {
    guint32 cpu = cpu_index[slices->cpu[row]];
    gsize of_group = index->group_tracks[self->groups->thread_group[slices->thread[row]]];
    gsize tracks[] = { (gsize) self->profile->n_cpus + slices->thread[row], cpu, of_group + cpu };
    guint n = cpu == EMBER_NONE ? 1 : of_group == 0 ? 2 : 3;

    for (guint i = 0; i < n; i++) {
      EmberCover *track = &index->tracks[tracks[i]];
      if (fill)
        ember_cover_append (track, &index->source, row);
      else
        track->len++;
    }
  }
}

static void
build_tracks (EmberActivity *self)
{
  struct _EmberActivityIndex *index = self->index;
  const EmberProfile *profile = self->profile;
  g_autofree guint32 *cpu_index = ember_profile_index_cpus (profile);

  index->n_tracks = (gsize) profile->n_cpus + profile->n_threads;
  index->group_tracks = g_new0 (gsize, self->groups->n_groups + 1);
  for (guint32 i = 0; i < self->groups->n_groups && profile->n_cpus > 0; i++) {
    if (self->groups->groups[i].n_threads > profile->n_cpus) {
      index->group_tracks[i] = index->n_tracks;
      index->n_tracks += profile->n_cpus;
    }
  }
  index->tracks = g_new0 (EmberCover, index->n_tracks + 1);
  deal_slices (self, cpu_index, FALSE);

  gsize n_rows = 0;
  for (gsize i = 0; i < index->n_tracks; i++)
    n_rows += index->tracks[i].len;
  index->rows = g_new (guint32, n_rows + 1);
  for (gsize i = index->n_tracks; i-- > 0;) {
    n_rows -= index->tracks[i].len;
    ember_cover_init (&index->tracks[i], index->rows + n_rows, index->tracks[i].len,
                      i < profile->n_cpus);
  }
  deal_slices (self, cpu_index, TRUE);
}

EmberActivity *
ember_activity_new (EmberProfile *profile, EmberQuery *query, const EmberActivity *earlier)
{
  EmberActivity *self = g_atomic_rc_box_new0 (EmberActivity);
  struct _EmberActivityIndex *index = self->index = g_new0 (struct _EmberActivityIndex, 1);

  self->profile = ember_profile_ref (profile);
  self->query = ember_query_ref (query);
  self->estimated = profile->slices.len == 0;
  if (self->estimated && profile->has_times)
    ember_slices_estimate (&index->estimate, profile);

  const EmberSlices *slices = self->estimated ? &index->estimate : &profile->slices;
  self->groups = ember_groups_new (profile, slices, earlier != NULL ? earlier->groups : NULL);

  index->thread_channel = g_malloc (profile->n_threads + 1);
  for (EmberThreadId i = 0; i < profile->n_threads; i++)
    index->thread_channel[i] =
        (guint8) (self->groups->process_color[profile->threads[i].process] +
                  (ember_query_passes_thread (query, profile, i) ? 0 : EMBER_N_COLORS));
  index->cpu_passes = g_malloc (EMBER_NO_CPU + 1);
  for (guint cpu = 0; cpu <= EMBER_NO_CPU; cpu++)
    index->cpu_passes[cpu] = (guint8) ember_query_passes_cpu (query, (EmberCpu) cpu);

  index->source = (EmberCoverSource){ profile, slices, index->thread_channel, index->cpu_passes };
  build_tracks (self);
  return self;
}

EmberActivity *
ember_activity_ref (EmberActivity *activity)
{
  return g_atomic_rc_box_acquire (activity);
}

static void
activity_clear (gpointer data)
{
  EmberActivity *self = data;
  struct _EmberActivityIndex *index = self->index;

  for (gsize i = 0; i < index->n_tracks; i++)
    ember_cover_clear (&index->tracks[i]);
  ember_slices_clear (&index->estimate);
  g_free (index->thread_channel);
  g_free (index->cpu_passes);
  g_free (index->tracks);
  g_free (index->group_tracks);
  g_free (index->rows);
  g_free (index);
  ember_groups_free (self->groups);
  ember_query_unref (self->query);
  ember_profile_unref (self->profile);
}

void
ember_activity_unref (EmberActivity *activity)
{
  g_atomic_rc_box_release_full (activity, activity_clear);
}

static gboolean
sets_equal (const EmberIdSet *a, const EmberIdSet *b)
{
  return a->len == b->len && (a->len == 0 || memcmp (a->ids, b->ids, a->len * sizeof *a->ids) == 0);
}

gboolean
ember_activity_is_current (const EmberActivity *activity, const EmberProfile *profile,
                           const EmberQuery *query)
{
  return activity->profile == profile &&
         sets_equal (&activity->query->processes, &query->processes) &&
         sets_equal (&activity->query->threads, &query->threads) &&
         sets_equal (&activity->query->cpus, &query->cpus);
}

gint64
ember_bin_get_edge (gint64 from_ns, gint64 to_ns, guint index, guint n_bins)
{
  gint64 span_ns = to_ns - from_ns;

  return from_ns + span_ns / n_bins * index + span_ns % n_bins * index / n_bins;
}

gint64
ember_bin_get_busy (const EmberBin *bin, EmberLaneKind kind)
{
  guint n = kind == EMBER_LANE_CPU || kind == EMBER_LANE_ALL_CPUS ? EMBER_N_CHANNELS
                                                                  : EMBER_STATE_FILTERED + 1;
  gint64 busy_ns = 0;

  for (guint channel = 0; channel < n; channel++)
    busy_ns += bin->time_ns[channel];
  return busy_ns;
}

/* The tracks that a lane sums: @n from @first on, or those at the offsets @threads from it. */
typedef struct {
  gsize first;
  guint32 n;
  const EmberThreadId *threads;
} TrackSet;

static TrackSet
find_tracks (const EmberActivity *activity, EmberLaneKind kind, guint32 id)
{
  guint32 n_cpus = activity->profile->n_cpus;

  switch (kind) {
  case EMBER_LANE_ALL_CPUS:
    return (TrackSet){ 0, n_cpus, NULL };
  case EMBER_LANE_CPU:
    return (TrackSet){ id, 1, NULL };
  case EMBER_LANE_THREAD:
    return (TrackSet){ (gsize) n_cpus + id, 1, NULL };
  case EMBER_LANE_GROUP:
    if (activity->index->group_tracks[id] != 0)
      return (TrackSet){ activity->index->group_tracks[id], n_cpus, NULL };
    return (TrackSet){ n_cpus, activity->groups->groups[id].n_threads,
                       activity->groups->groups[id].threads };
  default:
    return (TrackSet){ 0, 0, NULL };
  }
}

guint
ember_activity_suggest_bins (const EmberActivity *activity, EmberLaneKind kind, guint32 id,
                             guint n_pixels)
{
  guint32 n_tracks = find_tracks (activity, kind, id).n;

  return MAX (1, n_pixels / CLAMP (n_tracks / TRACKS_PER_PIXEL, 1, WIDEST_BIN));
}

void
ember_activity_measure (const EmberActivity *activity, EmberLaneKind kind, guint32 id,
                        gint64 from_ns, gint64 to_ns, EmberBin *bins, guint n_bins)
{
  const struct _EmberActivityIndex *index = activity->index;
  g_autofree gint64 *edges_ns = g_new (gint64, n_bins + 1);
  TrackSet set = find_tracks (activity, kind, id);

  for (guint i = 0; i <= n_bins; i++)
    edges_ns[i] =
        MIN (ember_bin_get_edge (from_ns, to_ns, i, n_bins), activity->profile->duration_ns);
  for (guint i = 0; i < n_bins; i++)
    bins[i] = (EmberBin){ .owner = EMBER_NONE };
  for (guint32 i = 0; i < set.n; i++)
    ember_cover_measure (&index->tracks[set.first + (set.threads != NULL ? set.threads[i] : i)],
                         &index->source, edges_ns, bins, n_bins);
  for (guint i = 0; i < n_bins && kind == EMBER_LANE_ALL_CPUS; i++)
    bins[i].owner = EMBER_NONE;
}

guint64
ember_gaps_mark (const EmberProfile *profile, EmberCpu cpu, gint64 from_ns, gint64 to_ns,
                 guint8 *flags, guint n_bins)
{
  double bins_per_ns = n_bins / (double) MAX (to_ns - from_ns, 1);
  guint64 n_lost = 0;

  for (const EmberGap *gap = profile->gaps; gap != NULL && gap < profile->gaps + profile->n_gaps;
       gap++) {
    gint64 last_ns = gap->end_ns > gap->start_ns ? gap->end_ns - 1 : gap->start_ns;

    if (gap->start_ns >= to_ns || last_ns < from_ns ||
        (cpu != EMBER_NO_CPU && gap->cpu != EMBER_NO_CPU && gap->cpu != cpu))
      continue;
    n_lost += gap->n_lost;
    if (flags != NULL) {
      guint first = (guint) ((double) (MAX (gap->start_ns, from_ns) - from_ns) * bins_per_ns);
      guint last = (guint) ((double) (MIN (last_ns, to_ns) - from_ns) * bins_per_ns);

      for (guint i = first; i <= last && i < n_bins; i++)
        flags[i] = TRUE;
    }
  }
  return n_lost;
}
