/* The stack chart's and the heat map's layouts against naive ones. */
#include "analysis/layout/heat-grid.h"
#include "analysis/layout/stack-layout.h"
#include "random-cases.h"
#include "support/profile-text.h"

#define MS ((gint64) 1000000)

static EmberFunctionId
function_in_row (const Sample *sample, guint32 row)
{
  return sample->frames[sample->n_frames - 1 - row].function;
}

static gboolean
agree_down_to (const Sample *a, const Sample *b, guint32 row)
{
  for (guint32 i = 0; i <= row; i++)
    if (i >= a->n_frames || i >= b->n_frames || function_in_row (a, i) != function_in_row (b, i))
      return FALSE;
  return TRUE;
}

/* Whether sample @i goes on with the call that the one before has in @row. */
static gboolean
goes_on (const EmberThreadCalls *calls, const GPtrArray *own, gsize i, guint32 row, gint64 pause_ns)
{
  return i > 0 && i < own->len && agree_down_to (own->pdata[i - 1], own->pdata[i], row) &&
         calls->samples[i].start_ns - calls->samples[i - 1].end_ns < pause_ns;
}

/* Every call of a row, which the index must give from any of its samples. */
static GArray *
list_calls (const EmberThreadCalls *calls, const GPtrArray *own, guint32 row, gint64 pause_ns)
{
  GArray *list = g_array_new (FALSE, FALSE, sizeof (EmberCall));

  for (gsize first = 0, end = 1; first < own->len; first = end++) {
    const Sample *sample = own->pdata[first];
    guint64 weight = sample->weight;

    if (row >= sample->n_frames)
      continue;
    for (; goes_on (calls, own, end, row, pause_ns); end++)
      weight += ((const Sample *) own->pdata[end])->weight;
    for (gsize i = first; i < end; i++) {
      EmberCall call = ember_thread_calls_get (calls, i, row, pause_ns);

      g_assert_true (call.first == first && call.end == end && call.weight == weight);
      g_assert_cmpuint (calls->tree->nodes[call.node].subject, ==, function_in_row (sample, row));
      if (i == first)
        g_array_append_val (list, call);
    }
  }
  return list;
}

static void
check_boxes (const EmberThreadCalls *calls, const GPtrArray *own, const EmberStackLayout *layout,
             gint64 from_ns, gint64 column_ns)
{
  gint64 to_ns = from_ns + column_ns * layout->n_columns;
  guint n_wide = 0;

  for (guint32 row = 0; row < calls->n_rows; row++) {
    g_autoptr (GArray) list = list_calls (calls, own, row, EMBER_STACK_LEAST_PAUSE * column_ns);
    guint next = 0;

    for (guint i = 0; i < list->len; i++) {
      const EmberCall *call = &g_array_index (list, EmberCall, i);
      gint64 left_ns = MAX (call->start_ns, from_ns) - from_ns;
      gint64 right_ns = MIN (call->end_ns, to_ns) - from_ns;
      const EmberStackBox *box;

      if (right_ns - left_ns < EMBER_STACK_LEAST_BOX * column_ns)
        continue;
      do {
        g_assert_cmpuint (next, <, layout->boxes->len);
        box = &g_array_index (layout->boxes, EmberStackBox, next++);
      } while (box->call.row != row);
      g_assert_true (box->call.first == call->first && box->call.node == call->node);
      g_assert_cmpint (box->left, ==, (2 * left_ns + column_ns) / (2 * column_ns));
      g_assert_cmpint (box->right, ==, (2 * right_ns + column_ns) / (2 * column_ns));
      n_wide++;
    }
  }
  g_assert_cmpuint (layout->boxes->len, ==, n_wide);
}

static void
check_columns (const EmberThreadCalls *calls, const EmberStackLayout *layout, gint64 from_ns,
               gint64 column_ns)
{
  g_autofree float *shares = g_new0 (float, layout->n_columns);

  for (guint i = 0; i < layout->grains->len; i++)
    shares[g_array_index (layout->grains, EmberStackGrain, i).column] +=
        g_array_index (layout->grains, EmberStackGrain, i).share;
  for (guint column = 0; column < layout->n_columns; column++, from_ns += column_ns) {
    gint64 covered_ns = 0;

    for (gsize i = 0; i < calls->n_samples; i++)
      covered_ns += MAX (0, MIN (calls->samples[i].end_ns, from_ns + column_ns) -
                                MAX (calls->samples[i].start_ns, from_ns));
    g_assert_cmpfloat_with_epsilon (layout->covered[column], (float) covered_ns / (float) column_ns,
                                    1e-4);
    g_assert_cmpfloat_with_epsilon (shares[column], covered_ns > 0 ? 1.0F : 0.0F, 1e-4);
  }
}

static void
check_thread (const Case *c, EmberThreadWeight rank)
{
  g_autoptr (EmberThreadCalls) calls = ember_thread_calls_new (c->tree, rank.thread);
  g_autoptr (GPtrArray) own = g_ptr_array_new ();
  guint64 weight = 0;

  for (Sample *sample = c->samples; sample < c->samples + c->n_samples; sample++) {
    if (sample->thread != rank.thread || sample->weight == 0)
      continue;
    g_assert_cmpuint (own->len, <, calls->n_samples);

    const EmberTimedSample *timed = &calls->samples[own->len];
    g_assert_cmpint (timed->start_ns, ==, c->profile->series[0].time_ns[sample->row]);
    g_assert_cmpint (timed->end_ns, >=, timed->start_ns);
    g_assert_cmpint (timed->end_ns, <=, c->tree->query->to_ns);
    g_assert_cmpuint (ember_thread_calls_get_height (calls, own->len), ==, sample->n_frames);
    g_ptr_array_add (own, sample);
    weight += sample->weight;
  }
  g_assert_cmpuint (calls->n_samples, ==, own->len);
  g_assert_cmpuint (rank.weight, ==, weight);

  for (gint64 column_ns = 1; column_ns < END_NS; column_ns *= 4) {
    gint64 from_ns = (gint64) (weight % 251);
    g_autoptr (EmberStackLayout) layout =
        ember_stack_layout_new (calls, from_ns, from_ns + 64 * column_ns, 64);

    check_boxes (calls, own, layout, from_ns, column_ns);
    check_columns (calls, layout, from_ns, column_ns);
  }
}

static void
chart_is_naive (const Case *c)
{
  g_autoptr (GArray) ranks = ember_threads_rank (c->tree);
  guint64 total = 0;

  for (guint i = 0; i < ranks->len; i++) {
    const EmberThreadWeight *rank = &g_array_index (ranks, EmberThreadWeight, i);

    g_assert_true (i == 0 || rank[-1].weight >= rank->weight);
    check_thread (c, *rank);
    total += rank->weight;
  }
  g_assert_cmpuint (total, ==, c->tree->total[EMBER_ROOT_NODE]);
}

static void
grid_is_naive (const Case *c)
{
  const EmberQuery *query = c->tree->query;
  EmberFunctionId function = c->n_samples % c->profile->names->n_functions;
  g_autofree guint8 *marks =
      ember_id_set_to_flags (&(EmberIdSet){ &function, 1 }, c->profile->names->n_functions);
  g_autoptr (EmberHeatGrid) grid = ember_heat_grid_new (c->tree, marks, 40, 20);
  g_autoptr (EmberQuery) widened = ember_query_with_range (query, 0, G_MAXINT64);
  g_autoptr (EmberCallTree) whole = ember_analyzer_build_tree (c->analyzer, widened, NULL);

  g_assert_cmpuint (grid->total, ==, whole->total[EMBER_ROOT_NODE]);
  g_assert_true (ember_heat_grid_is_current (grid, whole, 40, 20));
  for (guint cell = 0; cell < grid->shape.n_cells; cell++) {
    guint64 weight = 0, marked = 0;
    gint64 from_ns, to_ns;

    ember_heat_grid_get_range (grid, cell, cell, &from_ns, &to_ns);
    if (from_ns < query->from_ns || to_ns > query->to_ns)
      continue;
    for (const Sample *sample = c->samples; sample < c->samples + c->n_samples; sample++) {
      gint64 time_ns = c->profile->series[0].time_ns[sample->row];
      gboolean has_function = FALSE;

      if (time_ns < from_ns || time_ns >= to_ns)
        continue;
      for (guint i = 0; i < sample->n_frames; i++)
        has_function |= sample->frames[i].function == function;
      weight += sample->weight;
      marked += has_function ? sample->weight : 0;
    }
    g_assert_cmpuint (grid->weights[cell], ==, weight);
    g_assert_cmpuint (grid->marked[cell], ==, marked);
    g_assert_cmpuint (grid->heaviest, >=, weight);
  }
}

static void
test_shapes (void)
{
  EmberHeatShape brief = ember_heat_shape_choose (300 * MS, MS, 640, 50);
  EmberHeatShape lasting = ember_heat_shape_choose (600000 * MS, MS, 640, 50);

  g_assert_true (brief.cell_ns == 5 * MS && brief.n_rows == 10 && brief.n_columns == 6);
  g_assert_true (lasting.cell_ns == 20 * MS && lasting.n_rows == 50 && lasting.n_columns == 600);

  for (gint64 duration_ns = 1; duration_ns < G_MAXINT64 / 8; duration_ns = duration_ns * 3 + 1) {
    for (guint room = 10; room < 1000; room = room * 2 + 3) {
      EmberHeatShape shape = ember_heat_shape_choose (duration_ns, MS, room, room);

      g_assert_true (shape.n_columns <= room && shape.n_rows <= room);
      g_assert_cmpint ((shape.n_cells - 1) * shape.cell_ns, <, duration_ns);
      g_assert_cmpint (shape.n_cells * shape.cell_ns, >=, duration_ns);
    }
  }
}

static EmberThreadCalls *
calls_of (EmberProfile *profile)
{
  g_autoptr (EmberAnalyzer) analyzer = ember_analyzer_new (profile);
  g_autoptr (EmberQuery) query = ember_query_new ();
  g_autoptr (EmberCallTree) tree = ember_analyzer_build_tree (analyzer, query, NULL);

  return ember_thread_calls_new (tree, 0);
}

static void
assert_call (const EmberThreadCalls *calls, gsize sample, gint64 start_ns, gint64 end_ns)
{
  EmberCall call = ember_thread_calls_get (calls, sample, 0, 1);

  g_assert_cmpint (call.start_ns, ==, start_ns);
  g_assert_cmpint (call.end_ns, ==, end_ns);
}

/* Even a switch that falls between two samples, and does not delay the second. */
static void
test_pauses (void)
{
  g_autoptr (EmberProfile) profile =
      profile_from_text ("f 1 time=100\nf 1 time=200\nf 1 time=300\nf 1 time=400\n"
                         "f 1 time=900\nf 1 time=1000\ng 1 time=5000 thread=app/other\n");
  g_autoptr (EmberThreadCalls) unswitched = calls_of (profile);
  EmberSlices *slices = &profile->slices;

  assert_call (unswitched, 1, 100, 500);
  assert_call (unswitched, 4, 900, 1100);

  ember_slices_append (slices, 50, 100, 0, 0, EMBER_SLICE_CUT);
  ember_slices_append (slices, 150, 80, 0, 0, EMBER_SLICE_PREEMPTED);
  ember_slices_append (slices, 230, 30, 1, 0, EMBER_SLICE_BLOCKED);
  ember_slices_append (slices, 260, 160, 0, 0, EMBER_SLICE_BLOCKED);

  g_autoptr (EmberThreadCalls) switched = calls_of (profile);
  assert_call (switched, 1, 50, 230);
  assert_call (switched, 2, 260, 420);
  assert_call (switched, 5, 900, 1100);
  ember_slices_clear (slices);
  *slices = (EmberSlices){ 0 };
}

/* Two callees take turns, a hundred samples to a column, in one call that spans every level. */
static void
test_low_zoom (void)
{
  g_autoptr (GString) text = g_string_new (NULL);

  for (guint i = 0; i < 10000; i++)
    g_string_append (text, i % 4 == 0 ? "main;rare 1\n" : "main;usual 1\n");

  g_autoptr (EmberProfile) profile = profile_from_text (text->str);
  g_autoptr (EmberThreadCalls) calls = calls_of (profile);
  g_autoptr (EmberStackLayout) layout = ember_stack_layout_new (calls, 0, 10000, 100);
  float rare = 0;

  assert_call (calls, 7777, 0, 10000);
  g_assert_cmpuint (layout->boxes->len, ==, 1);
  g_assert_cmpuint (layout->grains->len, ==, (guint) (100 * EMBER_STACK_MOST_GRAINS));
  for (guint i = 0; i < layout->grains->len; i++) {
    const EmberStackGrain *grain = &g_array_index (layout->grains, EmberStackGrain, i);

    if (g_str_equal (ember_call_tree_get_name (calls->tree, grain->node), "rare"))
      rare += grain->share;
  }
  g_assert_cmpfloat_with_epsilon (rare, 25, 3);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_data_func ("/stack-chart/naive", chart_is_naive, for_all_cases);
  g_test_add_func ("/stack-chart/pauses", test_pauses);
  g_test_add_func ("/stack-chart/low-zoom", test_low_zoom);
  g_test_add_data_func ("/heat-map/naive", grid_is_naive, for_all_cases);
  g_test_add_func ("/heat-map/shapes", test_shapes);
  return g_test_run ();
}
