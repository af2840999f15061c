#include "export/sheets/sheet.h"

#include "export/quoting.h"

EmberSheet *
ember_sheet_new (const EmberCallTree *tree, const char *heading)
{
  EmberSheet *sheet = g_new0 (EmberSheet, 1);

  sheet->tree = tree;
  sheet->heading = heading;
  sheet->rows = g_array_new (FALSE, FALSE, sizeof (EmberSheetRow));
  sheet->strings = g_string_chunk_new (256);
  return sheet;
}

void
ember_sheet_free (EmberSheet *sheet)
{
  g_array_unref (sheet->rows);
  g_clear_pointer (&sheet->counters, ember_counters_unref);
  g_string_chunk_free (sheet->strings);
  g_free (sheet);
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

static void
print_counters_json (const EmberCounters *counters, guint32 id, FILE *out)
{
  if (counters == NULL)
    return;
  print_json_member (counters, id, FALSE, out);
  print_json_member (counters, id, TRUE, out);
}

static void
print_counters_csv_headings (const EmberCounters *counters, FILE *out)
{
  for (guint field = 0; counters != NULL && field < 2 * counters->n_columns; field++) {
    g_autofree char *heading =
        g_strconcat (counters->columns[field / 2].name, field % 2 == 0 ? "_self" : "_total", NULL);

    fputc (',', out);
    ember_print_csv_text (out, heading);
  }
}

static void
print_counters_csv (const EmberCounters *counters, guint32 id, FILE *out)
{
  for (guint field = 0; counters != NULL && field < 2 * counters->n_columns; field++) {
    fputc (',', out);
    print_value (counters, field / 2, id, field % 2 == 1, "", out);
  }
}

/* Leaves the object open. */
static void
print_json_row (const EmberSheet *sheet, const EmberSheetRow *row, FILE *out)
{
  fputs ("\n{\"name\": ", out);
  ember_print_json_string (out, row->name);
  fprintf (out, ", \"self\": %" G_GUINT64_FORMAT ", \"total\": %" G_GUINT64_FORMAT, row->self,
           row->total);
  for (guint c = 0; sheet->columns[c].key != NULL; c++) {
    if (sheet->columns[c].kind == EMBER_CELL_FIGURE)
      continue;
    fprintf (out, ", \"%s\": ", sheet->columns[c].key);
    if (sheet->columns[c].kind != EMBER_CELL_NUMBER)
      ember_print_json_string (out, row->cells[c].text);
    else if (row->cells[c].number >= 0)
      fprintf (out, "%" G_GINT64_FORMAT, row->cells[c].number);
    else
      fputs ("null", out);
  }
  print_counters_json (sheet->counters, row->id, out);
}

void
ember_sheet_print_json (const EmberSheet *sheet, FILE *out)
{
  const EmberCallTree *tree = sheet->tree;

  fputs ("{\"metric\": ", out);
  ember_print_json_string (out, ember_sheet_get_metric (sheet)->name);
  fprintf (out,
           ", \"unit\": \"%s\", \"total\": %" G_GUINT64_FORMAT ", \"samples\": %" G_GUINT64_FORMAT
           ", \"capture_total\": %" G_GUINT64_FORMAT ", \"rows\": [",
           ember_unit_get_name (ember_sheet_get_metric (sheet)->unit), tree->total[EMBER_ROOT_NODE],
           tree->n_samples, tree->profile_weight);

  for (guint i = 0; i < sheet->rows->len; i++) {
    const EmberSheetRow *row = ember_sheet_row (sheet, i);
    gboolean is_last = i + 1 == sheet->rows->len;
    guint32 next_depth = is_last ? 0 : row[1].depth;

    print_json_row (sheet, row, out);
    if (sheet->is_tree)
      fprintf (out, ", \"inlined\": %s, \"children\": [", row->inlined ? "true" : "false");
    for (guint32 depth = next_depth; depth <= row->depth; depth++)
      fputs (sheet->is_tree ? "]}" : "}", out);
    if (!is_last && next_depth <= row->depth)
      fputc (',', out);
  }
  fputs ("\n]}\n", out);
}

void
ember_sheet_print_csv (const EmberSheet *sheet, FILE *out)
{
  fputs ("name,self,total", out);
  for (guint c = 0; sheet->columns[c].key != NULL; c++)
    if (sheet->columns[c].kind != EMBER_CELL_FIGURE)
      fprintf (out, ",%s", sheet->columns[c].key);
  fputs (sheet->is_tree ? ",depth" : "", out);
  print_counters_csv_headings (sheet->counters, out);
  fputc ('\n', out);

  for (guint i = 0; i < sheet->rows->len; i++) {
    const EmberSheetRow *row = ember_sheet_row (sheet, i);

    ember_print_csv_text (out, row->name);
    fprintf (out, ",%" G_GUINT64_FORMAT ",%" G_GUINT64_FORMAT, row->self, row->total);
    for (guint c = 0; sheet->columns[c].key != NULL; c++) {
      if (sheet->columns[c].kind == EMBER_CELL_FIGURE)
        continue;
      fputc (',', out);
      if (sheet->columns[c].kind == EMBER_CELL_NUMBER && row->cells[c].number >= 0)
        fprintf (out, "%" G_GINT64_FORMAT, row->cells[c].number);
      else if (sheet->columns[c].kind != EMBER_CELL_NUMBER && row->cells[c].text != NULL)
        ember_print_csv_text (out, row->cells[c].text);
    }
    if (sheet->is_tree)
      fprintf (out, ",%u", row->depth);
    print_counters_csv (sheet->counters, row->id, out);
    fputc ('\n', out);
  }
}
