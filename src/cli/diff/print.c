#include "cli/diff/print.h"

#include <glib/gi18n.h>

#include "analysis/samples.h"
#include "cli/output.h"
#include "cli/table.h"

static const EmberFunction *
get_function (const EmberDiffSheet *sheet, guint row)
{
  return &sheet->comparison->both->profile->names->functions[sheet->rows[row].function];
}

static const char *
get_metric_name (const EmberDiffSheet *sheet)
{
  return sheet->comparison->both->profile->metrics[0].name;
}

static guint
count_lines (const EmberDiffSheet *sheet, guint row)
{
  guint n_lines = sheet->lines[row]->n_lines;

  return sheet->max_lines > 0 ? MIN (n_lines, sheet->max_lines) : n_lines;
}

static void
add_headings (EmberTable *table, const char *const *headings)
{
  while (*headings != NULL)
    ember_table_add (table, *headings++);
}

static void
add_costs (EmberTable *table, EmberChange change, EmberUnit unit)
{
  ember_table_add (table, change.before > 0 ? ember_format_weight (change.before, unit).text : "-");
  ember_table_add (table, change.after > 0 ? ember_format_weight (change.after, unit).text : "-");
}

/* A percentage of noise would only draw the eye. */
static void
add_difference (EmberTable *table, EmberChange change, EmberUnit unit)
{
  gboolean has_cost = change.before > 0 || change.after > 0;

  ember_table_add (table, has_cost ? ember_change_format_delta (change, unit).text : "-");
  ember_table_add (table, change.significant ? ember_change_format_ratio (change).text
                          : has_cost         ? "~"
                                             : "");
}

static void
print_left_out (guint n, FILE *out)
{
  if (n > 0)
    ember_print_line (out,
                      ngettext ("… and %s more row; --limit 0 lists all.",
                                "… and %s more rows; --limit 0 lists all.", n),
                      ember_format_count (n).text);
}

static char *
spell_line (const EmberLineChange *line)
{
  const EmberLinePlace *before = &line->places[EMBER_BEFORE];
  const EmberLinePlace *after = &line->places[EMBER_AFTER];
  const EmberLinePlace *shown = after->file != NULL ? after : before;

  if (shown->file == NULL)
    return g_strdup ("[unknown]");

  g_autofree char *name = g_path_get_basename (shown->file);
  if (shown != before && before->file != NULL && before->line != after->line)
    return g_strdup_printf ("%s:%u→%u", name, before->line, after->line);
  return g_strdup_printf ("%s:%u", name, shown->line);
}

static void
print_lines (const EmberDiffSheet *sheet, guint row, FILE *out)
{
  const EmberLineChanges *changes = sheet->lines[row];
  g_autoptr (EmberTable) table = ember_table_new ("rrrrll");

  fputc ('\n', out);
  if (changes->n_lines == 1 && changes->lines[0].places[EMBER_BEFORE].file == NULL &&
      changes->lines[0].places[EMBER_AFTER].file == NULL) {
    ember_print_line (out, _ ("%s has no line numbers: build it with -g."),
                      get_function (sheet, row)->name);
    return;
  }

  ember_print_line (out, _ ("Lines of %s, with what they call:"), get_function (sheet, row)->name);
  add_headings (table, (const char *const[]){ _ ("Before"), _ ("After"), _ ("Change"), "",
                                              _ ("Line"), "", NULL });
  for (guint i = 0; i < count_lines (sheet, row); i++) {
    const EmberLineChange *line = &changes->lines[i];
    const char *text = line->places[line->places[EMBER_AFTER].file != NULL].text;
    g_autofree char *place = spell_line (line);
    g_autofree char *flat = g_strdelimit (g_strdup (text != NULL ? text : ""), "\t", ' ');

    add_costs (table, line->total, sheet->comparison->unit);
    add_difference (table, line->total, sheet->comparison->unit);
    ember_table_add (table, place);
    ember_table_add (table, flat);
  }
  ember_table_print (table, "", out);
  print_left_out (changes->n_lines - count_lines (sheet, row), out);
}

void
ember_diff_print_text (const EmberDiffSheet *sheet, FILE *out)
{
  const EmberComparison *comparison = sheet->comparison;
  g_autofree char *verdict = ember_change_describe (comparison->total, comparison->unit);
  g_autoptr (EmberTable) table = ember_table_new ("rrrrrrll");

  ember_print_line (out, "%s: %s", get_metric_name (sheet), verdict);
  fputc ('\n', out);
  if (sheet->n_rows == 0 && sheet->n_left_out == 0) {
    ember_print_line (out, "%s", _ ("No samples pass the filters."));
    return;
  }

  add_headings (table,
                (const char *const[]){ _ ("Self before"), _ ("After"), _ ("Change"), "",
                                       _ ("In total"), "", _ ("Module"), _ ("Function"), NULL });
  for (guint i = 0; i < sheet->n_rows; i++) {
    add_costs (table, sheet->rows[i].self, comparison->unit);
    add_difference (table, sheet->rows[i].self, comparison->unit);
    add_difference (table, sheet->rows[i].total, comparison->unit);
    ember_table_add (table, get_function (sheet, i)->module_name);
    ember_table_add (table, get_function (sheet, i)->name);
  }
  ember_table_print (table, "", out);
  print_left_out (sheet->n_left_out, out);

  for (guint i = 0; sheet->lines != NULL && i < sheet->n_rows; i++)
    print_lines (sheet, i, out);
  fputc ('\n', out);
  ember_print_line (out, "%s", _ ("~ marks a change that is within sampling noise."));
  if (ember_metric_has_waits (comparison->both->profile, comparison->both->query->metric))
    ember_print_paragraph (out, "", ember_get_note_on_noise_of_waits ());
}

static void
print_json_change (EmberChange change, FILE *out)
{
  fprintf (out,
           "\"before\": %" G_GUINT64_FORMAT ", \"after\": %" G_GUINT64_FORMAT
           ", \"delta\": %" G_GINT64_FORMAT ", \"significant\": %s",
           change.before, change.after, ember_change_get_delta (change),
           change.significant ? "true" : "false");
}

static void
print_json_costs (EmberChange self, EmberChange total, FILE *out)
{
  print_json_change (self, out);
  fputs (", \"total\": {", out);
  print_json_change (total, out);
  fputc ('}', out);
}

static void
print_json_place (const char *key, const EmberLinePlace *place, FILE *out)
{
  fprintf (out, ", \"%s\": ", key);
  if (place->file == NULL) {
    fputs ("null", out);
    return;
  }
  fputs ("{\"file\": ", out);
  ember_print_json_string (out, place->file);
  fprintf (out, ", \"line\": %u, \"text\": ", place->line);
  ember_print_json_string (out, place->text);
  fputc ('}', out);
}

static void
print_json_lines (const EmberDiffSheet *sheet, guint row, FILE *out)
{
  fputs (", \"lines\": [", out);
  for (guint i = 0; i < count_lines (sheet, row); i++) {
    const EmberLineChange *line = &sheet->lines[row]->lines[i];

    fputs (i > 0 ? ",\n{" : "\n{", out);
    print_json_costs (line->self, line->total, out);
    print_json_place ("source_before", &line->places[EMBER_BEFORE], out);
    print_json_place ("source_after", &line->places[EMBER_AFTER], out);
    fputc ('}', out);
  }
  fputc (']', out);
}

void
ember_diff_print_json (const EmberDiffSheet *sheet, FILE *out)
{
  const EmberComparison *comparison = sheet->comparison;

  fputs ("{\"metric\": ", out);
  ember_print_json_string (out, get_metric_name (sheet));
  fprintf (out, ", \"unit\": \"%s\", \"total\": {", ember_unit_get_name (comparison->unit));
  print_json_change (comparison->total, out);
  fputs ("}, \"caveats\": [", out);
  for (char **caveat = comparison->caveats; *caveat != NULL; caveat++) {
    fputs (caveat > comparison->caveats ? ", " : "", out);
    ember_print_json_string (out, *caveat);
  }

  fputs ("], \"rows\": [", out);
  for (guint i = 0; i < sheet->n_rows; i++) {
    fputs (i > 0 ? ",\n{\"name\": " : "\n{\"name\": ", out);
    ember_print_json_string (out, get_function (sheet, i)->name);
    fputs (", \"module\": ", out);
    ember_print_json_string (out, get_function (sheet, i)->module_name);
    fputs (", ", out);
    print_json_costs (sheet->rows[i].self, sheet->rows[i].total, out);
    if (sheet->lines != NULL)
      print_json_lines (sheet, i, out);
    fputc ('}', out);
  }
  fputs ("\n]}\n", out);
}

static void
print_csv_change (EmberChange change, FILE *out)
{
  fprintf (out, ",%" G_GUINT64_FORMAT ",%" G_GUINT64_FORMAT ",%" G_GINT64_FORMAT ",%s",
           change.before, change.after, ember_change_get_delta (change),
           change.significant ? "true" : "false");
}

void
ember_diff_print_csv (const EmberDiffSheet *sheet, FILE *out)
{
  fputs ("name,before,after,delta,significant,total_before,total_after,total_delta,"
         "total_significant,module\n",
         out);
  for (guint i = 0; i < sheet->n_rows; i++) {
    ember_print_csv_text (out, get_function (sheet, i)->name);
    print_csv_change (sheet->rows[i].self, out);
    print_csv_change (sheet->rows[i].total, out);
    fputc (',', out);
    ember_print_csv_text (out, get_function (sheet, i)->module_name);
    fputc ('\n', out);
  }
}
