/* One cost on both sides of a comparison. */
#pragma once

#include "analysis/format.h"
#include "analysis/functions.h"

typedef enum {
  EMBER_BEFORE,
  EMBER_AFTER,
  EMBER_N_SIDES
} EmberSide;

/* Absolute costs in the metric's unit, never shares. */
typedef struct {
  guint64 before;
  guint64 after;
  /* Sampling noise does not explain the difference. Of comparisons in which nothing changed, at
   * most about one in a hundred has this set anywhere among its functions; likewise among its
   * nodes, and among a function's lines. It knows nothing of how one run differs from the next. */
  gboolean significant;
} EmberChange;

/* After less before. */
gint64 ember_change_get_delta (EmberChange change);

/* "+1.43 s", "−975 ms", "0 s" */
EmberFigure ember_change_format_delta (EmberChange change, EmberUnit unit);
/* Of the cost before: "+27.0%", "−80.0%", "0.0%"; "new" and "gone" where a side has none. */
EmberFigure ember_change_format_ratio (EmberChange change);
/* A translated sentence: "1.00 s → 600 ms: 400 ms less (−40.0%)." or "…: within sampling noise." */
char *ember_change_describe (EmberChange change, EmberUnit unit);

/* For sorting: the largest difference first, whichever way it goes, and then the costliest. */
int ember_change_compare (EmberChange a, EmberChange b);
/* For a table's column of costs before, costs after or changes, ascending. Changes within sampling
 * noise count as smaller than all others. */
int ember_change_compare_by (EmberChange a, EmberChange b, EmberSortKey key);

/* A translated sentence on what noise means for a metric that has waits. */
const char *ember_get_note_on_noise_of_waits (void);
