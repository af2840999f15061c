/* One cell of a table of costs. The signal "toggled" says that its expander was clicked. */
#pragma once

#include "analysis/counters.h"
#include "analysis/functions.h"
#include "ui/drawing/describe.h"

typedef struct {
  EmberSubject subject;
  gboolean matched; /* by the search */
  const char *line; /* in a row that is a line of source: its number. The name is then its text. */
  const EmberCounters *counters; /* or NULL */
  guint32 counter_id;
  gboolean counts_total; /* and not self */
  guint32 depth;         /* from here on, only in a tree */
  gboolean expandable;
  gboolean expanded;
} EmberTableRow;

/* Its costs and its counters, for a screen reader. */
char *ember_table_row_describe (const EmberTableRow *row);

/* Rows are indented by @step pixels for each level that they are deeper than @base. */
typedef struct {
  guint32 base;
  int step;
} EmberIndent;

#define EMBER_TYPE_TABLE_CELL (ember_table_cell_get_type ())
G_DECLARE_FINAL_TYPE (EmberTableCell, ember_table_cell, EMBER, TABLE_CELL, GtkBox)

/* The key of a column of an EmberCounters. */
#define EMBER_SORT_COUNTER(column) ((EmberSortKey) (EMBER_N_SORT_KEYS + (column)))

/* A column goes by what it sorts by. */
GtkWidget *ember_table_cell_new (EmberSortKey column, gboolean in_tree);
EmberSortKey ember_table_cell_get_column (EmberTableCell *self);
void ember_table_cell_show (EmberTableCell *self, const EmberTableRow *row, EmberIndent indent);
