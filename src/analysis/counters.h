/* The counts and ratios that stand as columns beside the metric that a tree shows. */
#pragma once

#include "analysis/ratios.h"

typedef struct {
  const char *name;        /* for scripts */
  const char *title;       /* for people; a count's is its event's name */
  const char *heading;     /* a short title */
  EmberMetricId metric;    /* of a count */
  const EmberRatio *ratio; /* NULL in a count */
} EmberCounterColumn;

typedef enum {
  EMBER_COUNTERS_BY_FUNCTION, /* an id is an EmberFunctionId; recursion counts once */
  EMBER_COUNTERS_BY_NODE,     /* an id is an EmberNodeId of the tree */
} EmberCountersKey;

/* As an id: all that passes the query. */
#define EMBER_COUNTERS_ALL EMBER_NONE

/* Never changes, and any thread may read it. */
typedef struct {
  EmberCallTree *tree;
  EmberCounterColumn *columns; /* each other metric that is a count, then the ratios */
  guint n_columns;
} EmberCounters;

/* Under the filters and transforms of @tree: a pass over the samples and the nodes for each count.
 * NULL if there would be no column. */
EmberCounters *ember_counters_new (EmberCallTree *tree, EmberCountersKey key);
EmberCounters *ember_counters_ref (EmberCounters *counters);
void ember_counters_unref (EmberCounters *counters);

/* @total asks for what the id calls too. */
guint64 ember_counters_get_count (const EmberCounters *counters, guint column, guint32 id,
                                  gboolean total);
/* Of a count or a ratio. NaN for a ratio that the samples do not support. */
double ember_counters_get_value (const EmberCounters *counters, guint column, guint32 id,
                                 gboolean total);
/* A dash for such a ratio, and for a count of 0. */
EmberFigure ember_counters_format (const EmberCounters *counters, guint column, guint32 id,
                                   gboolean total);

/* "Self IPC" or "Total IPC" */
char *ember_counters_dup_heading (const EmberCounters *counters, guint column, gboolean total);

/* Sorts EmberCostRows, stably. Those without a value come last either way. */
void ember_counters_sort (const EmberCounters *counters, guint column, gboolean total,
                          gboolean descending, GArray *rows);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (EmberCounters, ember_counters_unref)
