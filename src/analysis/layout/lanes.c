#include "analysis/layout/lanes.h"

#define CPUS_WITHOUT_HEADING 8
#define CPUS_UNFOLDED 16
#define THREADS_UNFOLDED 12
#define GROUPS_UNFOLDED 3
/* Idle is less than this fraction of the costliest of its sort. */
#define IDLE_DIVISOR 200

GHashTable *
ember_folds_new (void)
{
  return g_hash_table_new_full (g_int64_hash, g_int64_equal, g_free, NULL);
}

void
ember_folds_toggle (GHashTable *folds, const EmberLane *lane)
{
  g_hash_table_insert (folds, g_memdup2 (&lane->key, sizeof lane->key),
                       GINT_TO_POINTER (!lane->unfolded));
}

static EmberLane
make_lane (const EmberActivity *activity, EmberLaneKind kind, guint32 id, guint8 level)
{
  gboolean of_group = kind == EMBER_LANE_GROUP || kind == EMBER_LANE_MORE_THREADS;
  guint32 lasting_id = of_group ? activity->groups->groups[id].process : id;

  return (EmberLane){
    .kind = kind, .id = id, .key = ((guint64) kind + 1) << 32 | lasting_id, .level = level
  };
}

/* Returns whether it is unfolded. */
static gboolean
add_fold (GArray *lanes, GHashTable *folds, EmberLane lane, gboolean at_first)
{
  gpointer unfolded = GINT_TO_POINTER (at_first);
  gpointer by_hand;

  if (g_hash_table_lookup_extended (folds, &lane.key, NULL, &by_hand))
    unfolded = by_hand;
  lane.foldable = TRUE;
  lane.unfolded = unfolded != NULL;
  g_array_append_val (lanes, lane);
  return lane.unfolded;
}

static void
add_cpus (GArray *lanes, const EmberActivity *activity, GHashTable *folds)
{
  guint32 n = activity->profile->n_cpus;
  gboolean headed = n > CPUS_WITHOUT_HEADING;

  if (headed &&
      !add_fold (lanes, folds, make_lane (activity, EMBER_LANE_ALL_CPUS, 0, 0), n <= CPUS_UNFOLDED))
    return;
  for (guint32 i = 0; i < n; i++) {
    EmberLane lane = make_lane (activity, EMBER_LANE_CPU, i, (guint8) headed);
    g_array_append_val (lanes, lane);
  }
}

static void
add_group (GArray *lanes, const EmberActivity *activity, GHashTable *folds, guint32 index)
{
  const EmberGroup *group = &activity->groups->groups[index];
  const gint64 *busy_ns = activity->groups->thread_busy_ns;
  EmberLane heading = make_lane (activity, EMBER_LANE_GROUP, index, 0);
  gboolean may_fold = TRUE;

  if (group->n_threads == 1) {
    g_array_append_val (lanes, heading);
    return;
  }
  if (!add_fold (lanes, folds, heading, group->n_processes == 1 && index < GROUPS_UNFOLDED))
    return;

  for (guint32 i = 0; i < group->n_threads; i++) {
    EmberLane lane = make_lane (activity, EMBER_LANE_THREAD, group->threads[i], 1);
    gboolean lesser = i >= THREADS_UNFOLDED ||
                      busy_ns[group->threads[i]] < busy_ns[group->threads[0]] / IDLE_DIVISOR;

    /* Folding a single lane would save nothing. */
    if (may_fold && lesser && i + 1 < group->n_threads) {
      EmberLane more = make_lane (activity, EMBER_LANE_MORE_THREADS, index, 1);

      more.n_more = group->n_threads - i;
      if (!add_fold (lanes, folds, more, FALSE))
        return;
      may_fold = FALSE;
    }
    g_array_append_val (lanes, lane);
  }
}

GArray *
ember_lanes_list (const EmberActivity *activity, GHashTable *folds)
{
  GArray *lanes = g_array_new (FALSE, FALSE, sizeof (EmberLane));
  const EmberGroups *groups = activity->groups;
  gboolean may_fold = TRUE;

  add_cpus (lanes, activity, folds);
  for (guint32 i = 0; i < groups->n_groups; i++) {
    if (may_fold && groups->groups[i].busy_ns < groups->groups[0].busy_ns / IDLE_DIVISOR &&
        i + 1 < groups->n_groups) {
      EmberLane more = make_lane (activity, EMBER_LANE_MORE_GROUPS, 0, 0);

      for (guint32 rest = i; rest < groups->n_groups; rest++)
        more.n_more += groups->groups[rest].n_processes;
      if (!add_fold (lanes, folds, more, FALSE))
        break;
      may_fold = FALSE;
    }
    add_group (lanes, activity, folds, i);
  }
  return lanes;
}

/* The threads of a group's or a thread's lane; none for any other. */
static const EmberThreadId *
get_threads (const EmberLane *lane, const EmberActivity *activity, guint32 *n)
{
  if (lane->kind == EMBER_LANE_GROUP) {
    *n = activity->groups->groups[lane->id].n_threads;
    return activity->groups->groups[lane->id].threads;
  }
  *n = lane->kind == EMBER_LANE_THREAD;
  return &lane->id;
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
