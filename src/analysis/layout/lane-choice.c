#include "analysis/layout/lanes.h"

static const EmberThreadId *
get_threads (const EmberLane *lane, const EmberActivity *activity, guint32 *n)
{
  return ember_activity_get_threads (activity, lane->kind, &lane->id, n);
}

EmberCpu
ember_lane_get_cpu (const EmberLane *lane, const EmberActivity *activity)
{
  return lane->kind == EMBER_LANE_CPU ? activity->profile->cpus[lane->id] : EMBER_NO_CPU;
}

EmberThreadId
ember_lane_get_thread (const EmberLane *lane, const EmberActivity *activity)
{
  guint32 n;
  const EmberThreadId *threads = get_threads (lane, activity, &n);

  return n == 1 ? threads[0] : EMBER_NONE;
}

static gboolean
filters_threads (const EmberQuery *query)
{
  return query->threads.len > 0 || query->processes.len > 0;
}

EmberLaneStanding
ember_lane_get_standing (const EmberLane *lane, const EmberActivity *activity,
                         const EmberQuery *query)
{
  if (lane->kind == EMBER_LANE_CPU && query->cpus.len > 0)
    return ember_query_passes_cpu (query, activity->profile->cpus[lane->id]) ? EMBER_LANE_CHOSEN
                                                                             : EMBER_LANE_EXCLUDED;

  guint32 n;
  const EmberThreadId *threads = get_threads (lane, activity, &n);
  if (n == 0 || !filters_threads (query))
    return EMBER_LANE_PLAIN;

  guint32 n_passing = 0;
  for (guint32 i = 0; i < n; i++)
    if (ember_query_passes_thread (query, activity->profile, threads[i]))
      n_passing++;
  return n_passing == n   ? EMBER_LANE_CHOSEN
         : n_passing == 0 ? EMBER_LANE_EXCLUDED
                          : EMBER_LANE_PLAIN;
}

static EmberQuery *
with_tasks (const EmberQuery *query, const guint32 *processes, guint32 n_processes,
            const guint32 *threads, guint32 n_threads)
{
  g_autoptr (EmberQuery) half = ember_query_with_processes (query, processes, n_processes);

  return ember_query_with_threads (half, threads, n_threads);
}

static EmberQuery *
toggle_cpu (const EmberQuery *query, guint32 cpu)
{
  g_autoptr (GArray) cpus = g_array_new (FALSE, FALSE, sizeof (guint32));

  for (guint32 i = 0; i < query->cpus.len; i++)
    if (query->cpus.ids[i] != cpu)
      g_array_append_val (cpus, query->cpus.ids[i]);
  if (cpus->len == query->cpus.len)
    g_array_append_val (cpus, cpu);
  return ember_query_with_cpus (query, (guint32 *) cpus->data, cpus->len);
}

static EmberQuery *
toggle_threads (const EmberLane *lane, const EmberActivity *activity, const EmberQuery *query)
{
  const EmberProfile *profile = activity->profile;
  gboolean joins = ember_lane_get_standing (lane, activity, query) != EMBER_LANE_CHOSEN;
  g_autofree guint8 *chosen = g_malloc0 (profile->n_threads + 1);
  g_autofree guint8 *lacks_one = g_malloc0 (profile->n_processes + 1);
  guint32 n_own;
  const EmberThreadId *own = get_threads (lane, activity, &n_own);

  for (EmberThreadId i = 0; i < profile->n_threads && filters_threads (query); i++)
    chosen[i] = (guint8) ember_query_passes_thread (query, profile, i);
  for (guint32 i = 0; i < n_own; i++)
    chosen[own[i]] = (guint8) joins;
  for (EmberThreadId i = 0; i < profile->n_threads; i++)
    lacks_one[profile->threads[i].process] |= !chosen[i];

  /* Whole processes go by process, so that threads they start later pass too. */
  g_autofree guint32 *threads = g_new (guint32, profile->n_threads + 1);
  g_autofree guint32 *processes = g_new (guint32, profile->n_threads + 1);
  gboolean whole = lane->kind == EMBER_LANE_GROUP;
  guint32 n = 0;
  for (EmberThreadId i = 0; i < profile->n_threads; i++) {
    if (chosen[i]) {
      whole = whole && !lacks_one[profile->threads[i].process];
      processes[n] = profile->threads[i].process;
      threads[n++] = i;
    }
  }
  return with_tasks (query, processes, whole ? n : 0, threads, whole ? 0 : n);
}

static EmberQuery *
toggle (const EmberLane *lane, const EmberActivity *activity, const EmberQuery *query)
{
  if (lane->kind == EMBER_LANE_CPU)
    return toggle_cpu (query, activity->profile->cpus[lane->id]);
  if (lane->kind == EMBER_LANE_GROUP || lane->kind == EMBER_LANE_THREAD)
    return toggle_threads (lane, activity, query);
  return ember_query_with_cpus (query, NULL, 0);
}

EmberQuery *
ember_lane_choose (const EmberLane *lane, const EmberActivity *activity, const EmberQuery *query,
                   gboolean add)
{
  if (add)
    return toggle (lane, activity, query);

  g_autoptr (EmberQuery) any_cpu = ember_query_with_cpus (query, NULL, 0);
  g_autoptr (EmberQuery) none = with_tasks (any_cpu, NULL, 0, NULL, 0);
  g_autoptr (EmberQuery) alone = toggle (lane, activity, none);
  return ember_query_ref (ember_query_equal (alone, query) ? none : alone);
}
