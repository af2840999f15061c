#include "analysis/waits/wakers.h"

#include "analysis/rows.h"
#include "analysis/samples.h"
#include "analysis/waits/overlap.h"
#include "profile/pair-index.h"

/* How often the whole profile may be gone through. One row takes one time at the most. */
#define MAX_PASSES 16
#define MIN_STEPS 1000000
/* On a crowded machine every function that was preempted meets every thread. */
#define MAX_HOLDER_ROWS 100000

EmberWakerRow
ember_waker_row_for_wait (const EmberWaitKinds *kinds, gsize row)
{
  static const EmberWakerKind by_wake[EMBER_N_WAKES] = {
    [EMBER_WAKE_UNKNOWN] = EMBER_WAKER_UNKNOWN,   [EMBER_WAKE_THREAD] = EMBER_WAKER_THREAD,
    [EMBER_WAKE_OUTSIDER] = EMBER_WAKER_OUTSIDER, [EMBER_WAKE_INTERRUPT] = EMBER_WAKER_INTERRUPT,
    [EMBER_WAKE_NOT_YET] = EMBER_WAKER_NOBODY,
  };
  const EmberSeries *waits = kinds->waits;
  EmberWakerRow result = {
    .function = ember_wait_kinds_get_function (kinds, waits->stack[row]),
    .kind = ember_wait_kinds_get (kinds, row),
    .who = EMBER_NONE,
    .waker_function = EMBER_NONE,
    .head = EMBER_NONE,
    .time_ns = waits->weights[0][row],
  };

  /* Whoever woke a runnable thread is not why it waits. */
  if (result.kind == EMBER_WAIT_KIND_RUNNABLE)
    return result;
  result.by = by_wake[ember_wait_kinds_get_wake (kinds, row)];
  if (result.by == EMBER_WAKER_THREAD || result.by == EMBER_WAKER_OUTSIDER)
    result.who = waits->waker[row];
  if (result.by == EMBER_WAKER_THREAD && waits->waker_stack[row] != EMBER_NONE)
    result.waker_function = ember_wait_kinds_get_function (kinds, waits->waker_stack[row]);
  return result;
}

/* The waits of one row. Runnable ones are grouped by CPU, in row.who, until holders are found. */
typedef struct {
  EmberWakerRow row;
  GArray *spans; /* EmberStretch; NULL where there is nothing to look up */
} Group;

typedef struct {
  GArray *groups;
  EmberPairIndex functions;
  EmberPairIndex index;
} Groups;

static void
groups_clear (Groups *groups)
{
  for (guint i = 0; i < groups->groups->len; i++)
    g_clear_pointer (&g_array_index (groups->groups, Group, i).spans, g_array_unref);
  g_array_unref (groups->groups);
  ember_pair_index_clear (&groups->functions);
  ember_pair_index_clear (&groups->index);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Groups, groups_clear)

static Group *
add_to_group (Groups *groups, const EmberWakerRow *row)
{
  guint n = groups->groups->len;
  guint32 pair =
      ember_pair_index_intern (&groups->functions, row->function, row->waker_function, n);
  guint32 place = ember_pair_index_intern (
      &groups->index, pair, (guint64) row->who << 32 | (guint) row->by << 8 | row->kind, n);

  if (place == n)
    g_array_append_vals (groups->groups, &(Group){ *row, NULL }, 1);
  else
    g_array_index (groups->groups, Group, place).row.time_ns += row->time_ns;
  return &g_array_index (groups->groups, Group, place);
}

static void
group_waits (Groups *groups, const EmberCallTree *tree, const EmberIdSet *functions,
             GCancellable *cancellable)
{
  const EmberProfile *profile = tree->profile;
  g_autoptr (EmberQuery) query =
      ember_query_with_metric (tree->query, ember_find_wait_metric (profile));
  g_autofree guint8 *chosen =
      functions != NULL ? ember_id_set_to_flags (functions, profile->names->n_functions) : NULL;
  g_autofree guint8 *below = chosen != NULL ? ember_call_tree_mark_below (tree, chosen) : NULL;
  g_auto (EmberSampleWalk) walk;

  ember_sample_walk_init_for_tree (&walk, tree, query);
  while (ember_sample_walk_next (&walk) && !g_cancellable_is_cancelled (cancellable)) {
    const EmberNodeId *nodes = ember_sample_walk_find_nodes (&walk);

    for (guint i = 0; i < walk.len; i++) {
      if (walk.weights[i] == 0 || (below != NULL && !below[nodes[i]]))
        continue;

      EmberWakerRow row = ember_waker_row_for_wait (tree->wait_kinds, walk.rows[i]);
      gint64 start_ns = ember_sample_walk_get_time (&walk, i);
      row.time_ns = walk.weights[i];
      if (row.kind == EMBER_WAIT_KIND_RUNNABLE)
        row.who = walk.series->cpu[walk.rows[i]];

      Group *group = add_to_group (groups, &row);
      if (row.by != EMBER_WAKER_THREAD && row.kind != EMBER_WAIT_KIND_RUNNABLE)
        continue;
      if (group->spans == NULL)
        group->spans = g_array_new (FALSE, FALSE, sizeof (EmberStretch));
      g_array_append_vals (group->spans,
                           &(EmberStretch){ start_ns, start_ns + (gint64) row.time_ns, 1 }, 1);
    }
  }
}

/* The indices are made when they are first needed. */
typedef struct {
  const EmberWaitKinds *kinds;
  const EmberSeries *samples; /* of the CPU's time, or NULL */
  EmberRowIndex waits_by_thread;
  EmberRowIndex samples_by_thread;
  EmberRowIndex slices_by_cpu;
  guint64 n_steps;
} Search;

typedef struct {
  GArray *activities;
  EmberPairIndex index;
} Tally;

static void
count (Tally *tally, EmberPastime activity)
{
  guint n = tally->activities->len;

  if (activity.time_ns == 0)
    return;

  guint32 place = ember_pair_index_intern (&tally->index, activity.function, activity.kind, n);
  if (place == n)
    g_array_append_val (tally->activities, activity);
  else
    g_array_index (tally->activities, EmberPastime, place).time_ns += activity.time_ns;
}

static int
compare_activities (gconstpointer a, gconstpointer b)
{
  return EMBER_COMPARE (((const EmberPastime *) b)->time_ns, ((const EmberPastime *) a)->time_ns);
}

/* Returns the activities, longest first. */
static GArray *
finish_tally (Tally *tally)
{
  ember_pair_index_clear (&tally->index);
  g_array_sort (tally->activities, compare_activities);
  return tally->activities;
}

static EmberFunctionId
find_where_it_ran (Search *search, EmberThreadId thread, const GArray *stretches)
{
  const EmberSeries *samples = search->samples;

  if (samples == NULL || samples->len == 0)
    return EMBER_NONE;
  if (search->samples_by_thread.rows == NULL)
    ember_row_index_init (&search->samples_by_thread, samples->time_ns, samples->len,
                          samples->thread, NULL, search->kinds->profile->n_threads);

  Tally tally = { .activities = g_array_new (FALSE, FALSE, sizeof (EmberPastime)) };
  for (guint i = 0; i < stretches->len; i++) {
    const EmberStretch *stretch = &g_array_index (stretches, EmberStretch, i);

    for (EmberRowRange rows = ember_row_index_find (&search->samples_by_thread, thread, stretch);
         rows.next < rows.end; rows.next++, search->n_steps++) {
      gint64 time_ns = samples->time_ns[*rows.next];
      count (&tally,
             (EmberPastime){ .function = ember_wait_kinds_get_function (search->kinds,
                                                                        samples->stack[*rows.next]),
                             .time_ns = ember_stretch_weigh (stretch, time_ns, time_ns + 1) });
    }
  }

  g_autoptr (GArray) places = finish_tally (&tally);
  return places->len > 0 ? g_array_index (places, EmberPastime, 0).function : EMBER_NONE;
}

static void
find_activities (Search *search, EmberWakerRow *row, const GArray *stretches)
{
  const EmberWaitKinds *kinds = search->kinds;
  const EmberSeries *waits = kinds->waits;
  const EmberThread *waker = &kinds->profile->threads[row->who];
  Tally tally = { .activities = g_array_new (FALSE, FALSE, sizeof (EmberPastime)) };
  guint64 alive_ns = 0;
  guint64 waiting_ns = 0;

  if (search->waits_by_thread.rows == NULL)
    ember_row_index_init (&search->waits_by_thread, waits->time_ns, waits->len, waits->thread, NULL,
                          kinds->profile->n_threads);
  for (guint i = 0; i < stretches->len; i++) {
    const EmberStretch *stretch = &g_array_index (stretches, EmberStretch, i);

    alive_ns += ember_stretch_weigh (stretch, waker->start_ns, MAX (waker->end_ns, 0));
    for (EmberRowRange rows = ember_row_index_find (&search->waits_by_thread, row->who, stretch);
         rows.next < rows.end; rows.next++, search->n_steps++) {
      gint64 start_ns = waits->time_ns[*rows.next];
      guint64 time_ns = ember_stretch_weigh (stretch, start_ns,
                                             start_ns + (gint64) waits->weights[0][*rows.next]);

      waiting_ns += time_ns;
      count (&tally,
             (EmberPastime){ FALSE, ember_wait_kinds_get (kinds, *rows.next),
                             ember_wait_kinds_get_function (kinds, waits->stack[*rows.next]),
                             time_ns });
    }
  }
  if (alive_ns > waiting_ns)
    g_array_append_vals (
        tally.activities,
        &(EmberPastime){ .running = TRUE,
                         .function = find_where_it_ran (search, row->who, stretches),
                         .time_ns = alive_ns - waiting_ns },
        1);

  g_autoptr (GArray) activities = finish_tally (&tally);
  row->n_activities = MIN (activities->len, EMBER_MAX_ACTIVITIES);
  for (guint i = 0; i < row->n_activities; i++)
    row->activities[i] = g_array_index (activities, EmberPastime, i);
}

/* Moves time from @row, whose @who is a CPU, to a group for each thread that ran there. Returns how
 * many of those are new. */
static guint
find_holders (Search *search, EmberWakerRow *row, const GArray *stretches, Groups *groups)
{
  const EmberSlices *slices = &search->kinds->profile->slices;
  EmberWakerRow held = *row;
  guint n_before = groups->groups->len;

  if (slices->len == 0 || row->who == EMBER_NO_CPU)
    return 0;
  if (search->slices_by_cpu.rows == NULL)
    ember_row_index_init (&search->slices_by_cpu, slices->start_ns, slices->len, NULL, slices->cpu,
                          EMBER_NO_CPU + 1);
  held.by = EMBER_WAKER_HOLDER;
  row->by = EMBER_WAKER_NO_HOLDER;
  for (guint i = 0; i < stretches->len; i++) {
    const EmberStretch *stretch = &g_array_index (stretches, EmberStretch, i);

    for (EmberRowRange rows = ember_row_index_find (&search->slices_by_cpu, row->who, stretch);
         rows.next < rows.end; rows.next++, search->n_steps++) {
      gint64 start_ns = slices->start_ns[*rows.next];
      guint64 time_ns =
          ember_stretch_weigh (stretch, start_ns, start_ns + slices->duration_ns[*rows.next]);

      held.who = slices->thread[*rows.next];
      held.time_ns = MIN (time_ns, row->time_ns);
      row->time_ns -= held.time_ns;
      if (held.time_ns > 0)
        add_to_group (groups, &held);
    }
  }
  return groups->groups->len - n_before;
}

static int
compare_groups (gconstpointer a, gconstpointer b)
{
  return EMBER_COMPARE (((const Group *) b)->row.time_ns, ((const Group *) a)->row.time_ns);
}

static void
explain (Groups *results, Groups *waits, const EmberWaitKinds *kinds, GCancellable *cancellable)
{
  const EmberProfile *profile = kinds->profile;
  EmberMetricId cpu = ember_profile_find_metric (profile, EMBER_METRIC_CPU);
  Search search = { .kinds = kinds };
  guint n_holder_rows = 0;

  if (cpu != EMBER_NONE)
    search.samples = &profile->series[profile->metrics[cpu].series];

  guint64 max_steps = MIN_STEPS + MAX_PASSES * (kinds->waits->len + profile->slices.len +
                                                (search.samples != NULL ? search.samples->len : 0));
  g_array_sort (waits->groups, compare_groups);
  for (guint i = 0; i < waits->groups->len && !g_cancellable_is_cancelled (cancellable); i++) {
    Group *group = &g_array_index (waits->groups, Group, i);

    if (group->spans != NULL && search.n_steps < max_steps &&
        (group->row.by == EMBER_WAKER_THREAD || n_holder_rows < MAX_HOLDER_ROWS)) {
      g_autoptr (GArray) stretches =
          ember_stretches_flatten ((gpointer) group->spans->data, group->spans->len);

      if (group->row.by == EMBER_WAKER_THREAD)
        find_activities (&search, &group->row, stretches);
      else
        n_holder_rows += find_holders (&search, &group->row, stretches, results);
    }
    if (group->row.kind == EMBER_WAIT_KIND_RUNNABLE)
      group->row.who = EMBER_NONE;
    if (group->row.time_ns > 0)
      add_to_group (results, &group->row);
  }
  ember_row_index_clear (&search.waits_by_thread);
  ember_row_index_clear (&search.samples_by_thread);
  ember_row_index_clear (&search.slices_by_cpu);
}

static gboolean
was_queued (const EmberWakerRow *row)
{
  return row->kind == EMBER_WAIT_KIND_LOCK && row->n_activities > 0 &&
         !row->activities[0].running && row->activities[0].kind == row->kind &&
         row->activities[0].function == row->function;
}

/* A lock is handed from one waiter to the next, so most are woken by one who only queued too. The
 * head of the queue is the heaviest waker of the same waits that did not. @rows are in order. */
static void
find_heads (GArray *rows)
{
  g_auto (EmberPairIndex) heads = { 0 };

  for (guint i = 0; i < rows->len; i++) {
    const EmberWakerRow *row = &g_array_index (rows, EmberWakerRow, i);

    if (row->n_activities > 0 && !was_queued (row))
      ember_pair_index_intern (&heads, row->function, row->kind, i);
  }
  for (guint i = 0; i < rows->len && heads.n_used > 0; i++) {
    EmberWakerRow *row = &g_array_index (rows, EmberWakerRow, i);
    guint32 found = ember_pair_index_probe (&heads, row->function, row->kind)->id_plus_one;

    if (found > 0 && was_queued (row)) {
      row->head = g_array_index (rows, EmberWakerRow, found - 1).who;
      row->head_activity = g_array_index (rows, EmberWakerRow, found - 1).activities[0];
    }
  }
}

GArray *
ember_find_wakers (const EmberCallTree *tree, const EmberIdSet *functions,
                   GCancellable *cancellable)
{
  GArray *rows = g_array_new (FALSE, FALSE, sizeof (EmberWakerRow));
  g_auto (Groups) waits = { .groups = g_array_new (FALSE, FALSE, sizeof (Group)) };
  g_auto (Groups) results = { .groups = g_array_new (FALSE, FALSE, sizeof (Group)) };

  if (tree->wait_kinds == NULL)
    return rows;
  group_waits (&waits, tree, functions, cancellable);
  explain (&results, &waits, tree->wait_kinds, cancellable);
  if (g_cancellable_is_cancelled (cancellable))
    return rows;

  g_array_sort (results.groups, compare_groups);
  for (guint i = 0; i < results.groups->len; i++)
    g_array_append_val (rows, g_array_index (results.groups, Group, i).row);
  find_heads (rows);
  return rows;
}
