/* The rows of one view of a report, ready to print as text, JSON or CSV. */
#pragma once

#include <stdio.h>

#include "analysis/counters.h"

#define EMBER_SHEET_MAX_COLUMNS 10

typedef enum {
  EMBER_CELL_TEXT,
  EMBER_CELL_NUMBER,
  EMBER_CELL_FIGURE,    /* a number put into words, which JSON and CSV leave out */
  EMBER_CELL_LONG_TEXT, /* in text, it follows the name */
} EmberCellKind;

/* Beside the name, self and total that every row has. */
typedef struct {
  const char *key;     /* in JSON and CSV; NULL after the last column */
  const char *heading; /* in text; NULL to leave it out there */
  EmberCellKind kind;
} EmberSheetColumn;

/* NULL or a negative number where there is none. */
typedef union {
  const char *text;
  gint64 number;
} EmberSheetCell;

typedef struct {
  const char *name;
  guint64 self;
  guint64 total;
  EmberSheetCell cells[EMBER_SHEET_MAX_COLUMNS];
  guint32 id; /* in the sheet's counters */

  /* In a tree, whose rows come depth first. */
  guint32 depth;
  guint8 inlined;
  guint8 is_first_child;
  guint8 is_last_child;
} EmberSheetRow;

typedef struct _EmberSheet {
  const EmberCallTree *tree; /* borrowed; its root is the denominator */
  const char *heading;       /* of the names */
  EmberSheetColumn columns[EMBER_SHEET_MAX_COLUMNS + 1];
  EmberCounters *counters; /* or NULL */
  gboolean is_tree;
  gboolean has_one_cost; /* self is always the total, so text shows only one */
  GArray *rows;
  guint n_left_out;
  GStringChunk *strings; /* for names that are not the profile's */
  void (*print_rows) (const struct _EmberSheet *sheet, FILE *out); /* as text; NULL for a table */
} EmberSheet;

EmberSheet *ember_sheet_new (const EmberCallTree *tree, const char *heading);
void ember_sheet_free (EmberSheet *sheet);

static inline EmberSheetRow *
ember_sheet_row (const EmberSheet *sheet, guint place)
{
  return &g_array_index (sheet->rows, EmberSheetRow, place);
}

static inline const EmberMetric *
ember_sheet_get_metric (const EmberSheet *sheet)
{
  return &sheet->tree->profile->metrics[sheet->tree->query->metric];
}

void ember_sheet_print_json (const EmberSheet *sheet, FILE *out);
void ember_sheet_print_csv (const EmberSheet *sheet, FILE *out);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (EmberSheet, ember_sheet_free)
