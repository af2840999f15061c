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

static void
print_value (const EmberCounters *counters, guint column, guint32 id, gboolean total,
             const char *absent, FILE *out)
{
  if (counters->columns[column].ratio == NULL)
    fprintf (out, "%" G_GUINT64_FORMAT, ember_counters_get_count (counters, column, id, total));
  else
    ember_print_real (out, ember_counters_get_value (counters, column, id, total), absent);
}

static void
print_json_member (const EmberCounters *counters, guint32 id, gboolean of_ratios, FILE *out)
{
  const char *separator = "";

  fprintf (out, ", \"%s\": {", of_ratios ? "ratios" : "counters");
  for (guint c = 0; c < counters->n_columns; c++) {
    if ((counters->columns[c].ratio != NULL) != of_ratios)
      continue;
    fputs (separator, out);
    ember_print_json_string (out, counters->columns[c].name);
    fputs (": {\"self\": ", out);
    print_value (counters, c, id, FALSE, "null", out);
    fputs (", \"total\": ", out);
    print_value (counters, c, id, TRUE, "null", out);
    fputc ('}', out);
    separator = ", ";
  }
  fputc ('}', out);
}

void
ember_counter_cells_print_json (const EmberCounters *counters, guint32 id, FILE *out)
{
  if (counters == NULL)
    return;
  print_json_member (counters, id, FALSE, out);
  print_json_member (counters, id, TRUE, out);
}

void
ember_counter_cells_print_csv_headings (const EmberCounters *counters, FILE *out)
{
  for (guint field = 0; field < 2 * count_columns (counters); field++) {
    g_autofree char *heading =
        g_strconcat (counters->columns[field / 2].name, field % 2 == 0 ? "_self" : "_total", NULL);

    fputc (',', out);
    ember_print_csv_text (out, heading);
  }
}

void
ember_counter_cells_print_csv (const EmberCounters *counters, guint32 id, FILE *out)
{
  for (guint field = 0; field < 2 * count_columns (counters); field++) {
    fputc (',', out);
    print_value (counters, field / 2, id, field % 2 == 1, "", out);
  }
}
