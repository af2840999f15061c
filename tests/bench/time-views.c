/* time-views CAPTURE: times the work behind each view of the window. It prints a line for each: the
 * least seconds of a few runs, and a name. */
#include <malloc.h>

#include "analysis/breakdown.h"
#include "analysis/layout/flame-layout.h"
#include "analysis/layout/heat-grid.h"
#include "analysis/layout/occurrences.h"
#include "analysis/layout/thread-calls.h"
#include "analysis/marks.h"
#include "analysis/processes.h"
#include "analysis/quality.h"
#include "analysis/search.h"
#include "analysis/waits/wakers.h"
#include "store/store.h"

#define LEAST_RUNS 3
#define LEAST_TIME_US 300000
#define MOST_TIME_US 2000000
#define WIDTH 1200

typedef struct {
  EmberProfile *profile;
  EmberAnalyzer *analyzer;
  EmberQuery *query;
  EmberCallTree *tree;
  EmberCallTree *wall;
  EmberFunctionCosts *costs;
  EmberActivity *activity;
  EmberFunctionId hottest;
  guint64 *totals; /* by stack */
} Subject;

/* Nearly all of the capture, which is the dearest range. */
static EmberQuery *
narrow (const Subject *self, const EmberQuery *query)
{
  return ember_query_with_range (query, self->profile->duration_ns / 1000,
                                 self->profile->duration_ns);
}

static void
sum_series (const Subject *self, EmberSeriesId id)
{
  const EmberSeries *series = &self->profile->series[id];
  const EmberStackId *stacks = series->stack;
  const guint64 *weights = series->weights[0];
  guint64 *totals = self->totals;

  for (gsize row = 0, n = series->len; row < n; row++)
    totals[stacks[row]] += weights[row];
}

static void
sum_plainly (const Subject *self)
{
  sum_series (self, 0);
}

static void
sum_wall_plainly (const Subject *self)
{
  sum_series (self, 0);
  sum_series (self, self->profile->waits);
}

/* All that the window does between a new query and its flame graph. */
static void
answer (EmberAnalyzer *analyzer, EmberQuery *taken)
{
  g_autoptr (EmberQuery) query = taken;
  g_autoptr (EmberCallTree) tree = ember_analyzer_build_tree (analyzer, query, NULL);

  ember_function_costs_unref (ember_function_costs_new (tree));
  ember_flame_layout_free (ember_flame_layout_new (tree, EMBER_ROOT_NODE, WIDTH, 1));
}

static void
answer_anew (const Subject *self, EmberQuery *taken)
{
  g_autoptr (EmberAnalyzer) analyzer = ember_analyzer_new (self->profile);

  answer (analyzer, taken);
}

static void
change_range (const Subject *self)
{
  answer (self->analyzer, narrow (self, self->query));
}

static void
change_wall_range (const Subject *self)
{
  answer (self->analyzer, narrow (self, self->wall->query));
}

static void
begin (const Subject *self)
{
  answer_anew (self, ember_query_ref (self->query));
}

static void
invert (const Subject *self)
{
  answer_anew (self, ember_query_with_inverted (self->query, TRUE));
}

static void
fold (const Subject *self)
{
  answer_anew (self, ember_query_with_transform (
                         self->query, &(EmberTransform){ .kind = EMBER_TRANSFORM_FOLD_RECURSION }));
}

static void
sort_functions (const Subject *self)
{
  g_array_unref (ember_function_costs_sort (self->costs, EMBER_SORT_SELF, TRUE));
}

static void
search (const Subject *self)
{
  ember_search_unref (ember_search_new (self->tree, "flush", FALSE, NULL));
}

static void
inspect (const Subject *self)
{
  EmberFunctionId function = self->hottest;

  g_array_unref (ember_call_tree_get_callers (self->tree, function));
  g_array_unref (ember_call_tree_get_callees (self->tree, function));
  g_array_unref (ember_breakdown_by_line (self->tree, &(EmberIdSet){ &function, 1 }));
  g_array_unref (ember_breakdown (self->tree, EMBER_BY_THREAD, &(EmberIdSet){ &function, 1 }));
}

static void
find_wakers (const Subject *self)
{
  g_array_unref (ember_find_wakers (self->wall, NULL, NULL));
}

static void
index_timeline (const Subject *self)
{
  ember_activity_unref (
      ember_activity_new (self->profile, self->tree->wait_kinds, self->query, NULL));
}

static void
filter_timeline (const Subject *self)
{
  g_autoptr (EmberQuery) query = ember_query_with_processes (self->query, &(guint32){ 0 }, 1);

  ember_activity_unref (
      ember_activity_new (self->profile, self->tree->wait_kinds, query, self->activity));
}

static void
mark_timeline (const Subject *self)
{
  ember_occurrences_unref (ember_occurrences_new (self->activity, self->tree, self->hottest));
}

static void
fill_heat_map (const Subject *self)
{
  ember_heat_grid_free (ember_heat_grid_new (self->tree, NULL, WIDTH, 50));
}

static void
chart_stacks (const Subject *self)
{
  g_autoptr (GArray) ranks = ember_threads_rank (self->tree);

  ember_thread_calls_free (
      ember_thread_calls_new (self->tree, g_array_index (ranks, EmberThreadWeight, 0).thread));
}

static void
list_processes (const Subject *self)
{
  guint64 whole;

  g_array_unref (ember_list_process_rows (self->tree, &whole));
}

static void
list_marks (const Subject *self)
{
  g_array_unref (
      ember_marks_list (self->profile, self->query, &(EmberMarkRequest){ .kind = EMBER_NONE }));
}

static void
judge_quality (const Subject *self)
{
  ember_quality_unref (ember_quality_new (self->tree));
}

static const struct {
  const char *name;
  void (*run) (const Subject *self);
} works[] = {
  { "plain sum", sum_plainly },
  { "new range", change_range },
  { "plain sum of wall time", sum_wall_plainly },
  { "new range of wall time", change_wall_range },
  { "first flame graph", begin },
  { "inverted flame graph", invert },
  { "folded recursion", fold },
  { "function table", sort_functions },
  { "search", search },
  { "inspector", inspect },
  { "wakers", find_wakers },
  { "timeline", index_timeline },
  { "timeline, filtered", filter_timeline },
  { "timeline, with a function", mark_timeline },
  { "heat map", fill_heat_map },
  { "stack chart", chart_stacks },
  { "processes", list_processes },
  { "marks", list_marks },
  { "status", judge_quality },
};

static void
time_work (const Subject *subject, guint work)
{
  gint64 began_us = g_get_monotonic_time ();
  gint64 least_us = G_MAXINT64;

  for (gint64 now_us = began_us, n = 0;
       now_us - began_us < (n < LEAST_RUNS ? MOST_TIME_US : LEAST_TIME_US); n++) {
    gint64 before_us = now_us;

    works[work].run (subject);
    now_us = g_get_monotonic_time ();
    least_us = MIN (least_us, now_us - before_us);
  }
  g_print ("%f %s\n", (double) least_us / G_USEC_PER_SEC, works[work].name);
}

/* With a second argument, only the work whose name holds that. */
int
main (int argc, char **argv)
{
  g_autoptr (GError) error = NULL;

  /* As the window has it. */
  mallopt (M_MMAP_THRESHOLD, 1024 * 1024);
  g_assert_cmpint (argc, >, 1);

  g_autoptr (EmberProfile) profile = ember_store_read (argv[1], NULL, &error);
  g_assert_no_error (error);

  g_autoptr (EmberAnalyzer) analyzer = ember_analyzer_new (profile);
  g_autoptr (EmberQuery) all = ember_query_new ();
  g_autoptr (EmberQuery) query = ember_query_with_grouping (all, EMBER_GROUP_PROCESSES);
  g_autoptr (EmberQuery) of_wall =
      ember_query_with_metric (query, ember_profile_find_metric (profile, EMBER_METRIC_WALL));
  g_autoptr (EmberCallTree) tree = ember_analyzer_build_tree (analyzer, query, NULL);
  g_autoptr (EmberCallTree) wall = ember_analyzer_build_tree (analyzer, of_wall, NULL);
  g_autoptr (EmberFunctionCosts) costs = ember_function_costs_new (tree);
  g_autoptr (GArray) rows = ember_function_costs_sort (costs, EMBER_SORT_TOTAL, TRUE);
  g_autoptr (EmberActivity) activity = ember_activity_new (profile, tree->wait_kinds, query, NULL);
  g_autofree guint64 *totals = g_new0 (guint64, profile->n_stacks);
  Subject subject = { profile, analyzer, query,    tree,
                      wall,    costs,    activity, g_array_index (rows, EmberCostRow, 0).id,
                      totals };

  for (guint i = 0; i < G_N_ELEMENTS (works); i++)
    if (argc < 3 || strstr (works[i].name, argv[2]) != NULL)
      time_work (&subject, i);
  return 0;
}
