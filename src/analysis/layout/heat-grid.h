/* A capture's time, folded into columns of cells, with the cost of each cell. Building visits every
 * sample, so it belongs on a worker. Never changes, and any thread may read it. */
#pragma once

#include "analysis/call-tree.h"

/* Cell i starts at i * cell_ns, and lies in column i / n_rows. */
typedef struct {
  gint64 cell_ns;
  guint n_rows;
  guint n_columns;
  guint n_cells; /* those that start within the capture: at least 1 */
} EmberHeatShape;

/* Round times, within the given room, of which it takes at least 10 by 10. A column is a second,
 * unless the capture is too short or too long for that. A cell is several times @period_ns, so that
 * its cost is more than the luck of one sample. */
EmberHeatShape ember_heat_shape_choose (gint64 duration_ns, gint64 period_ns, guint most_columns,
                                        guint most_rows);

typedef struct {
  EmberCallTree *tree; /* stripped */
  gint64 period_ns;
  EmberHeatShape shape;
  guint64 *weights; /* by cell; a wait is spread over those that it covers */
  guint64 *marked;  /* by cell: of the samples with a marked function on the stack; or NULL */
  guint8 *lost;     /* by cell: whether records were lost there */
  guint64 heaviest;
  guint64 total;
  guint64 total_marked;
} EmberHeatGrid;

/* Of the samples that pass the query of @tree but for its range. @marks (optional) holds a flag for
 * each EmberFunctionId. The profile has times, and the query's metric. */
EmberHeatGrid *ember_heat_grid_new (EmberCallTree *tree, const guint8 *marks, guint most_columns,
                                    guint most_rows);
void ember_heat_grid_free (EmberHeatGrid *grid);

/* Whether building it anew from these, with the same marks, would give the same. */
gboolean ember_heat_grid_is_current (const EmberHeatGrid *grid, const EmberCallTree *tree,
                                     guint most_columns, guint most_rows);

/* The time from the earlier of two cells to the end of the later, cut to the capture. */
void ember_heat_grid_get_range (const EmberHeatGrid *grid, guint a, guint b, gint64 *from_ns,
                                gint64 *to_ns);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (EmberHeatGrid, ember_heat_grid_free)
