#include "cli/report/sheet-text.h"

#include <glib/gi18n.h>

#include "analysis/format.h"
#include "cli/output.h"
#include "cli/report/counter-cells.h"

/* Further in, a tree's outer guide lines are dropped, or its text would grow with depth squared. */
#define MAX_GUIDES 30

static void
add_cost (EmberTable *table, const EmberSheet *sheet, guint64 weight)
{
  ember_table_add (
      table,
      weight > 0 ? ember_format_weight (weight, ember_sheet_get_metric (sheet)->unit).text : "");
  ember_table_add (
      table,
      weight > 0 ? ember_format_share (weight, sheet->tree->total[EMBER_ROOT_NODE]).text : "-");
}

/* The branches that are open above a row of a tree. An only child opens none: it stands right below
 * its parent, which keeps a real program's stacks of 60 frames on the screen. */
typedef struct {
  guint32 depth;
  gboolean is_last;
} Branch;

static void
append_guides (GString *text, GArray *branches, const EmberSheetRow *row)
{
  gboolean opens_branch = row->depth == 0 || !row->is_first_child || !row->is_last_child;
  guint n_open = branches->len;

  while (n_open > 0 && g_array_index (branches, Branch, n_open - 1).depth >= row->depth)
    n_open--;
  g_array_set_size (branches, n_open);

  if (n_open > MAX_GUIDES)
    g_string_append (text, "…");
  for (guint i = n_open - MIN (n_open, MAX_GUIDES); i < n_open; i++)
    g_string_append (text, g_array_index (branches, Branch, i).is_last ? "  " : "│ ");
  if (opens_branch) {
    g_string_append (text, row->is_last_child ? "└ " : "├ ");
    g_array_append_vals (branches, &(Branch){ row->depth, row->is_last_child }, 1);
  }
}

static gboolean
is_in_text (const EmberSheetColumn *column, gboolean after_name)
{
  return column->heading != NULL && (column->kind == EMBER_CELL_LONG_TEXT) == after_name;
}

static void
add_alignments (GString *alignments, const EmberSheet *sheet, gboolean after_name)
{
  for (const EmberSheetColumn *column = sheet->columns; column->key != NULL; column++)
    if (is_in_text (column, after_name))
      g_string_append_c (
          alignments,
          column->kind == EMBER_CELL_NUMBER || column->kind == EMBER_CELL_FIGURE ? 'r' : 'l');
}

/* Without a @row, their headings. */
static void
add_cells (EmberTable *table, const EmberSheet *sheet, const EmberSheetRow *row,
           gboolean after_name)
{
  for (guint c = 0; sheet->columns[c].key != NULL; c++) {
    const EmberSheetColumn *column = &sheet->columns[c];

    if (!is_in_text (column, after_name))
      continue;
    if (row == NULL)
      ember_table_add (table, column->heading);
    else if (column->kind != EMBER_CELL_NUMBER)
      ember_table_add (table, row->cells[c].text != NULL ? row->cells[c].text : "");
    else if (row->cells[c].number >= 0)
      ember_table_add (table, ember_figure ("%" G_GINT64_FORMAT, row->cells[c].number).text);
    else
      ember_table_add (table, "");
  }
}

static EmberTable *
start_table (const EmberSheet *sheet)
{
  g_autoptr (GString) alignments = g_string_new (sheet->has_one_cost ? "rr" : "rrrr");

  ember_counter_cells_add_alignments (sheet->counters, alignments);
  add_alignments (alignments, sheet, FALSE);
  add_alignments (g_string_append_c (alignments, 'l'), sheet, TRUE);

  EmberTable *table = ember_table_new (alignments->str);
  if (!sheet->has_one_cost) {
    ember_table_add (table, "");
    ember_table_add (table, _ ("Self"));
  }
  ember_table_add (table, "");
  ember_table_add (table, _ ("Total"));
  ember_counter_cells_add_headings (sheet->counters, sheet->is_tree, table);
  add_cells (table, sheet, NULL, FALSE);
  ember_table_add (table, sheet->heading);
  add_cells (table, sheet, NULL, TRUE);
  return table;
}

/* The name comes last, so that a long one needs no shortening. */
static void
print_table (const EmberSheet *sheet, FILE *out)
{
  g_autoptr (EmberTable) table = start_table (sheet);
  g_autoptr (GArray) branches = g_array_new (FALSE, FALSE, sizeof (Branch));
  g_autoptr (GString) text = g_string_new (NULL);

  for (guint i = 0; i < sheet->rows->len; i++) {
    const EmberSheetRow *row = ember_sheet_row (sheet, i);

    if (!sheet->has_one_cost)
      add_cost (table, sheet, row->self);
    add_cost (table, sheet, row->total);
    ember_counter_cells_add (sheet->counters, row->id, sheet->is_tree, table);
    add_cells (table, sheet, row, FALSE);

    g_string_truncate (text, 0);
    if (sheet->is_tree)
      append_guides (text, branches, row);
    g_string_append_printf (text, row->inlined ? _ ("%s (inlined)") : "%s", row->name);
    ember_table_add (table, text->str);
    add_cells (table, sheet, row, TRUE);
  }
  ember_table_print (table, "", out);
}

void
ember_sheet_print_text (const EmberSheet *sheet, FILE *out)
{
  (sheet->print_rows != NULL ? sheet->print_rows : print_table) (sheet, out);
  if (sheet->n_left_out > 0)
    ember_print_line (out,
                      ngettext ("… and %s lighter row; --limit 0 lists all.",
                                "… and %s lighter rows; --limit 0 lists all.", sheet->n_left_out),
                      ember_format_count (sheet->n_left_out).text);
}
