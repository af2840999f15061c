#include "analysis/layout/occurrences.h"

#include <string.h>

#define THREADS_PER_BIN 8

static EmberQuery *
without_range (const EmberQuery *query)
{
  return ember_query_with_range (query, 0, G_MAXINT64);
}

static EmberCovers *
cover_waits (const EmberCallTree *tree, const EmberQuery *query, const guint8 *on_stack)
{
  const EmberProfile *profile = tree->profile;
  gsize n_waits = profile->series[profile->waits].len;
  guint8 *channels = memset (g_malloc (n_waits + 1), EMBER_NO_CHANNEL, n_waits);
  g_auto (EmberSampleWalk) walk;

  ember_sample_walk_init_for_tree (&walk, tree, query);
  while (ember_sample_walk_next (&walk)) {
    const EmberNodeId *nodes =
        walk.series->holds_waits ? ember_sample_walk_find_nodes (&walk) : NULL;

    for (guint i = 0; nodes != NULL && i < walk.len; i++)
      if (on_stack[nodes[i]])
        channels[walk.rows[i]] = EMBER_STATE_WAITING;
  }
  return ember_covers_new (&(EmberCovers){ .sort = EMBER_COVER_WAITS,
                                           .profile = profile,
                                           .channels = channels,
                                           .n_covers = profile->n_threads },
                           NULL, NULL);
}

EmberOccurrences *
ember_occurrences_new (EmberActivity *activity, EmberCallTree *tree, EmberFunctionId function)
{
  EmberOccurrences *self = g_atomic_rc_box_new0 (EmberOccurrences);
  const EmberProfile *profile = tree->profile;
  g_autoptr (EmberQuery) query = without_range (tree->query);
  g_autofree guint8 *functions =
      ember_id_set_to_flags (&(EmberIdSet){ &function, 1 }, profile->names->n_functions);
  g_autofree guint8 *on_stack = ember_call_tree_mark_below (tree, functions);

  self->activity = ember_activity_ref (activity);
  self->tree = ember_call_tree_ref (tree);
  ember_call_tree_strip (&self->tree);
  self->function = function;
  self->samples = ember_tally_new (profile, activity->groups, query, tree, on_stack);
  if (profile->waits != EMBER_NONE &&
      (activity->measure == EMBER_MEASURE_WAITING || activity->measure == EMBER_MEASURE_WALL))
    self->waits = cover_waits (tree, query, on_stack);
  return self;
}

gboolean
ember_occurrences_is_current (const EmberOccurrences *occurrences, const EmberActivity *activity,
                              const EmberCallTree *tree, EmberFunctionId function)
{
  g_autoptr (EmberQuery) had = without_range (occurrences->tree->query);
  g_autoptr (EmberQuery) wanted = without_range (tree->query);

  return occurrences->activity == activity && occurrences->function == function &&
         ember_query_equal (had, wanted);
}

EmberOccurrences *
ember_occurrences_ref (EmberOccurrences *occurrences)
{
  return g_atomic_rc_box_acquire (occurrences);
}

static void
occurrences_clear (gpointer data)
{
  EmberOccurrences *self = data;

  ember_tally_unref (self->samples);
  g_clear_pointer (&self->waits, ember_covers_unref);
  ember_activity_unref (self->activity);
  ember_call_tree_unref (self->tree);
}

void
ember_occurrences_unref (EmberOccurrences *occurrences)
{
  g_atomic_rc_box_release_full (occurrences, occurrences_clear);
}

void
ember_occurrences_measure_waits (const EmberOccurrences *occurrences, EmberLaneKind kind,
                                 guint32 id, gint64 from_ns, gint64 to_ns, gint64 *waited_ns,
                                 guint n_bins)
{
  guint32 n_threads, n_waiters = 0;
  const EmberThreadId *threads =
      ember_activity_get_threads (occurrences->activity, kind, &id, &n_threads);

  memset (waited_ns, 0, n_bins * sizeof *waited_ns);
  if (occurrences->waits == NULL)
    return;
  for (guint32 i = 0; i < n_threads; i++)
    n_waiters += occurrences->waits->covers[threads[i]].len > 0;

  guint width = n_waiters / THREADS_PER_BIN + 1;
  guint n = (n_bins + width - 1) / width;
  g_autofree gint64 *edges_ns = g_new (gint64, n + 1);
  g_autofree EmberBin *bins = g_new0 (EmberBin, n);

  for (guint i = 0; i <= n; i++)
    edges_ns[i] = ember_bin_get_edge (from_ns, to_ns, MIN (i * width, n_bins), n_bins);
  for (guint32 i = 0; i < n_threads; i++)
    ember_covers_measure (occurrences->waits, threads[i], edges_ns, 0, bins, n);
  for (guint i = 0; i < n_bins; i++)
    waited_ns[i] =
        bins[i / width].time_ns[EMBER_STATE_WAITING] / MIN (width, n_bins - i / width * width);
}
