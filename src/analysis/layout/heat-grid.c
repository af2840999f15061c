#include "analysis/layout/heat-grid.h"

#include "analysis/layout/gaps.h"
#include "analysis/layout/sample-slices.h"
#include "analysis/layout/ticks.h"
#include "analysis/samples.h"

#define SECOND_NS 1e9
#define LEAST_SIDE 10
#define USUAL_COLUMNS 25
#define LEAST_PERIODS 3
/* Half the range of a time, so that no cell's end overflows. */
#define LONGEST_NS (G_MAXINT64 / 2)

EmberHeatShape
ember_heat_shape_choose (gint64 duration_ns, gint64 period_ns, guint most_columns, guint most_rows)
{
  gint64 whole_ns = CLAMP (duration_ns, 1, LONGEST_NS);
  double length = (double) whole_ns;
  gint64 least_cell_ns =
      ember_ticks_get_step (MIN ((double) period_ns * LEAST_PERIODS, length / LEAST_SIDE));
  double wanted =
      MAX (MIN (length / USUAL_COLUMNS, SECOND_NS), length / MAX (most_columns, LEAST_SIDE));
  gint64 column_ns = ember_ticks_get_step (MAX (wanted, (double) least_cell_ns * LEAST_SIDE));
  gint64 cell_ns = ember_ticks_get_step ((double) column_ns / MAX (most_rows, LEAST_SIDE));
  EmberHeatShape shape = { .cell_ns = MAX (cell_ns, least_cell_ns) };

  shape.n_rows = (guint) MAX (column_ns / shape.cell_ns, 1);
  shape.n_cells = (guint) ((whole_ns - 1) / shape.cell_ns + 1);
  shape.n_columns = (shape.n_cells - 1) / shape.n_rows + 1;
  return shape;
}

static EmberQuery *
widen (const EmberCallTree *tree)
{
  g_autoptr (EmberQuery) upright = ember_query_with_inverted (tree->query, FALSE);

  return ember_query_with_range (upright, 0, G_MAXINT64);
}

/* Adds a wait to the cells at its ends. Those between get it in the end, from the count in @n_more
 * of how many more waits cover a cell than the one before: a long wait costs no more than a short.
 */
static void
add_span (const EmberHeatShape *shape, guint64 *cells, gint64 *n_more, gint64 start_ns,
          guint64 length_ns)
{
  gint64 last_cell = (gint64) shape->n_cells - 1;
  gint64 end_ns = start_ns + (gint64) MIN (length_ns, EMBER_MAX_TIME_NS);
  gint64 first = CLAMP (start_ns / shape->cell_ns, 0, last_cell);
  gint64 last = CLAMP (end_ns / shape->cell_ns, first, last_cell);

  if (first == last) {
    cells[first] += length_ns;
    return;
  }
  cells[first] += (guint64) ((first + 1) * shape->cell_ns - start_ns);
  cells[last] += (guint64) (end_ns - last * shape->cell_ns);
  n_more[first + 1]++;
  n_more[last]--;
}

/* With @on_stack, only of the samples that end at a flagged node. Returns their sum. */
static guint64
fill_cells (const EmberHeatGrid *self, const guint8 *on_stack, guint64 *cells)
{
  const EmberHeatShape *shape = &self->shape;
  g_autoptr (EmberQuery) query = widen (self->tree);
  g_autofree gint64 *n_more = g_new0 (gint64, shape->n_cells + 1);
  g_auto (EmberSampleWalk) walk;
  guint64 total = 0;

  ember_sample_walk_init_for_tree (&walk, self->tree, query);
  while (ember_sample_walk_next (&walk)) {
    const EmberNodeId *nodes = on_stack != NULL ? ember_sample_walk_find_nodes (&walk) : NULL;

    for (guint i = 0; i < walk.len; i++) {
      gint64 time_ns = walk.series->time_ns[walk.rows[i]];

      if (on_stack != NULL && !on_stack[nodes[i]])
        continue;
      total += walk.weights[i];
      if (walk.series->holds_waits)
        add_span (shape, cells, n_more, time_ns, walk.weights[i]);
      else
        cells[CLAMP (time_ns / shape->cell_ns, 0, (gint64) shape->n_cells - 1)] += walk.weights[i];
    }
  }
  for (guint i = 0; i < shape->n_cells; i++) {
    cells[i] += (guint64) n_more[i] * (guint64) shape->cell_ns;
    n_more[i + 1] += n_more[i];
  }
  return total;
}

EmberHeatGrid *
ember_heat_grid_new (EmberCallTree *tree, const guint8 *marks, guint most_columns, guint most_rows)
{
  EmberHeatGrid *self = g_new0 (EmberHeatGrid, 1);
  const EmberProfile *profile = tree->profile;
  g_autofree guint8 *on_stack = marks != NULL ? ember_call_tree_mark_below (tree, marks) : NULL;

  self->tree = ember_call_tree_ref (tree);
  self->period_ns = ember_metric_estimate_period (profile, tree->query->metric);
  self->shape =
      ember_heat_shape_choose (profile->duration_ns, self->period_ns, most_columns, most_rows);

  guint n_cells = self->shape.n_cells;
  self->weights = g_new0 (guint64, n_cells);
  self->marked = marks != NULL ? g_new0 (guint64, n_cells) : NULL;
  self->lost = g_new0 (guint8, n_cells);
  self->total = fill_cells (self, NULL, self->weights);
  if (marks != NULL)
    self->total_marked = fill_cells (self, on_stack, self->marked);
  for (guint i = 0; i < n_cells; i++)
    self->heaviest = MAX (self->heaviest, self->weights[i]);

  g_autoptr (EmberGaps) gaps = ember_gaps_new (profile);
  ember_gaps_mark (gaps, EMBER_NO_CPU, 0, n_cells * self->shape.cell_ns, self->lost, n_cells);
  ember_call_tree_strip (&self->tree);
  return self;
}

void
ember_heat_grid_free (EmberHeatGrid *grid)
{
  ember_call_tree_unref (grid->tree);
  g_free (grid->weights);
  g_free (grid->marked);
  g_free (grid->lost);
  g_free (grid);
}

gboolean
ember_heat_grid_is_current (const EmberHeatGrid *grid, const EmberCallTree *tree,
                            guint most_columns, guint most_rows)
{
  g_autoptr (EmberQuery) had = widen (grid->tree);
  g_autoptr (EmberQuery) wanted = widen (tree);
  EmberHeatShape shape = ember_heat_shape_choose (tree->profile->duration_ns, grid->period_ns,
                                                  most_columns, most_rows);

  return grid->tree->profile == tree->profile && ember_query_equal (had, wanted) &&
         shape.cell_ns == grid->shape.cell_ns && shape.n_rows == grid->shape.n_rows;
}

void
ember_heat_grid_get_range (const EmberHeatGrid *grid, guint a, guint b, gint64 *from_ns,
                           gint64 *to_ns)
{
  *from_ns = MIN (a, b) * grid->shape.cell_ns;
  *to_ns = MIN ((MAX (a, b) + 1) * grid->shape.cell_ns, grid->tree->profile->duration_ns);
}
