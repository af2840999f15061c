#include "cli/report/counter-cells.h"

#include <glib/gi18n.h>

#include "cli/output.h"

static guint
count_columns (const EmberCounters *counters)
{
  return counters != NULL ? counters->n_columns : 0;
}

void
ember_counter_cells_add_alignments (const EmberCounters *counters, GString *alignments)
{
  for (guint c = 0; c < count_columns (counters); c++)
    g_string_append_c (alignments, 'r');
}

void
ember_counter_cells_add_headings (const EmberCounters *counters, gboolean total, EmberTable *table)
{
  for (guint c = 0; c < count_columns (counters); c++) {
    g_autofree char *heading = ember_counters_dup_heading (counters, c, total);
    ember_table_add (table, heading);
  }
}

void
ember_counter_cells_add (const EmberCounters *counters, guint32 id, gboolean total,
                         EmberTable *table)
{
  for (guint c = 0; c < count_columns (counters); c++) {
    EmberFigure figure = ember_counters_format (counters, c, id, total);
    ember_table_add (table, g_str_equal (figure.text, "–") ? "-" : figure.text);
  }
}

void
ember_counter_cells_print_text (const EmberCounters *counters, guint32 id, FILE *out)
{
  g_autoptr (EmberTable) table = ember_table_new ("rrl");

  if (counters == NULL)
    return;
  ember_table_add (table, _ ("Self"));
  ember_table_add (table, _ ("Total"));
  ember_table_add (table, _ ("Counter"));
  for (guint c = 0; c < counters->n_columns; c++) {
    ember_table_add (table, ember_counters_format (counters, c, id, FALSE).text);
    ember_table_add (table, ember_counters_format (counters, c, id, TRUE).text);
    ember_table_add (table, counters->columns[c].title);
  }
  fputc ('\n', out);
  ember_table_print (table, "", out);
}
