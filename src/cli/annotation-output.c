#include "cli/annotation-output.h"

#include <glib/gi18n.h>

#include "analysis/breakdown.h"
#include "analysis/format.h"
#include "analysis/text.h"
#include "cli/output.h"
#include "cli/table.h"

#define CONTEXT_LINES 3
#define MAX_BRIDGED_LINES 12 /* a shorter run of lines without cost is printed, not skipped */

static const EmberMetric *
get_metric (const EmberAnnotation *annotation)
{
  return &annotation->tree->profile->metrics[annotation->tree->query->metric];
}

static EmberTable *
start_table (const char *place, const char *text)
{
  EmberTable *table = ember_table_new ("rrrrrl");
  const char *const headings[] = { "", _ ("Self"), "", _ ("Total"), place, text };

  for (gsize i = 0; i < G_N_ELEMENTS (headings); i++)
    ember_table_add (table, headings[i]);
  return table;
}

static void
add_row (EmberTable *table, const EmberAnnotation *annotation, guint64 self, guint64 total,
         const char *place, const char *text)
{
  const guint64 weights[] = { self, total };

  for (gsize i = 0; i < G_N_ELEMENTS (weights); i++) {
    ember_table_add (
        table,
        weights[i] > 0 ? ember_format_weight (weights[i], get_metric (annotation)->unit).text : "");
    ember_table_add (
        table, weights[i] > 0
                   ? ember_format_share (weights[i], annotation->tree->total[EMBER_ROOT_NODE]).text
                   : "");
  }
  ember_table_add (table, place);
  ember_table_add (table, text);
}

static void
add_line (EmberTable *table, const EmberAnnotation *annotation, const EmberAnnotatedFile *file,
          EmberLineCost cost)
{
  g_autofree char *line = ember_annotated_file_dup_line (file, cost.number);
  g_autofree char *text = ember_text_printable_source (line != NULL ? line : "");
  g_autofree char *number = g_strdup_printf ("%u", cost.number);
  g_autofree char *skid = cost.total > 0 && cost.skidded_from != EMBER_NONE
                              ? ember_annotation_describe_skid (annotation, file, &cost)
                              : NULL;
  g_autofree char *whole = g_strjoin ("   ← ", text, skid, NULL);

  if (line != NULL || cost.total > 0)
    add_row (table, annotation, cost.self, cost.total, number, whole);
}

/* The lines without cost from @first up to, not including, @end. */
static void
add_context (EmberTable *table, const EmberAnnotation *annotation, const EmberAnnotatedFile *file,
             guint64 first, guint64 end)
{
  for (guint64 number = first; number < MIN (end, G_MAXUINT32); number++)
    add_line (table, annotation, file, (EmberLineCost){ .number = (guint32) number });
}

static void
print_file (const EmberAnnotation *annotation, const EmberAnnotatedFile *file, FILE *out)
{
  g_autoptr (EmberTable) table = start_table (_ ("Line"), "");
  guint64 next = 0; /* the line after the last that was printed */

  for (guint i = 0; i < file->lines->len; i++) {
    EmberLineCost cost = g_array_index (file->lines, EmberLineCost, i);
    guint64 first = MAX (cost.number, CONTEXT_LINES + 1) - CONTEXT_LINES;

    if (file->first_line >= next && file->first_line > 0 && file->first_line <= cost.number &&
        cost.number - file->first_line <= 2 * MAX_BRIDGED_LINES)
      first = file->first_line;
    if (next > 0 && first <= next + MAX_BRIDGED_LINES) {
      first = next;
    } else if (next > 0 && file->source != NULL) {
      add_context (table, annotation, file, next, next + CONTEXT_LINES);
      add_row (table, annotation, 0, 0, "⋮", "");
    }
    add_context (table, annotation, file, first, cost.number);
    add_line (table, annotation, file, cost);
    next = (guint64) cost.number + 1;
  }
  add_context (table, annotation, file, next, next + CONTEXT_LINES);

  fputc ('\n', out);
  ember_print_line (out, "%s (%s)", file->found_at != NULL ? file->found_at : file->path,
                    ember_annotated_file_describe (file));
  ember_table_print (table, "", out);
}

void
ember_annotation_print_lines (const EmberAnnotation *annotation, FILE *out)
{
  for (guint i = 0; i < annotation->files->len; i++)
    if (ember_annotation_get_file (annotation, i)->lines->len > 0)
      print_file (annotation, ember_annotation_get_file (annotation, i), out);
    else
      fprintf (out, "\n%s\n", _ ("No sample that passes the filters has a line in it."));
  if (annotation->unplaced > 0) {
    fputc ('\n', out);
    ember_print_line (
        out, _ ("%s is in code that has no line; --asm shows it."),
        ember_format_weight (annotation->unplaced, get_metric (annotation)->unit).text);
  }
}

static void
add_source_comment (EmberTable *table, const EmberAnnotation *annotation, guint row,
                    const char *place)
{
  const EmberPlace *inner = ember_annotation_get_innermost (annotation, row);
  g_autofree char *line = ember_annotated_file_dup_line (
      ember_annotation_find_file (annotation, inner->path), inner->line);
  g_autofree char *text = ember_text_printable_source (line != NULL ? g_strstrip (line) : "");
  g_autofree char *comment = g_strdup_printf ("; %s   %s", place, text);

  add_row (table, annotation, 0, 0, "", comment);
}

void
ember_annotation_print_instructions (const EmberAnnotation *annotation, FILE *out)
{
  g_autoptr (EmberTable) table = start_table (_ ("Address"), "");
  g_autoptr (GString) text = g_string_new (NULL);
  g_autofree char *last_place = NULL;

  for (guint i = 0; i < annotation->instructions->len; i++) {
    const EmberAnnotatedInstruction *row = ember_annotation_get_instruction (annotation, i);
    g_autofree char *address =
        g_strdup_printf ("%s%" G_GINT64_MODIFIER "x", row->is_target ? "→ " : "", row->address);
    g_autofree char *place = ember_annotation_describe_place (annotation, i);

    if (row->heading != NULL) {
      g_string_printf (text, "%s:", row->heading);
      add_row (table, annotation, 0, 0, "", text->str);
    } else if (row->after_gap) {
      add_row (table, annotation, 0, 0, "⋮", "");
    }
    if (place[0] != '\0' && (row->after_gap || g_strcmp0 (place, last_place) != 0))
      add_source_comment (table, annotation, i, place);
    g_free (last_place);
    last_place = g_steal_pointer (&place);

    g_string_printf (text, "  %s", row->text);
    if (row->target != NULL)
      g_string_append_printf (text, " <%s>", row->brief_target);
    if (row->skidded)
      g_string_append_printf (text, "   ↑ %s", _ ("cost probably from the instruction before"));
    add_row (table, annotation, row->self, row->total, address, text->str);
  }
  fputc ('\n', out);
  ember_table_print (table, "", out);
}

static void
print_member (FILE *out, const char *lead, const char *key, const char *text)
{
  fprintf (out, "%s\"%s\": ", lead, key);
  ember_print_json_string (out, text);
}

static void
print_costs (FILE *out, guint64 self, guint64 total)
{
  fprintf (out, ", \"self\": %" G_GUINT64_FORMAT ", \"total\": %" G_GUINT64_FORMAT, self, total);
}

static void
print_file_json (const EmberAnnotatedFile *file, FILE *out)
{
  guint32 flags = file->source != NULL ? file->source->flags : 0;

  print_member (out, "\n{", "file", file->path);
  print_member (out, ", ", "origin",
                file->source == NULL     ? NULL
                : file->found_at != NULL ? "local"
                                         : "capture");
  print_member (out, ", ", "found_at", file->found_at);
  print_member (out, ", ", "doubt",
                flags & EMBER_SOURCE_DIFFERS ? "differs"
                : flags & EMBER_SOURCE_NEWER ? "newer"
                                             : NULL);
  fprintf (out, ", \"hottest_line\": %u, \"lines\": [", file->hottest_line);
  for (guint i = 0; i < file->lines->len; i++) {
    const EmberLineCost *cost = &g_array_index (file->lines, EmberLineCost, i);
    g_autofree char *text = ember_annotated_file_dup_line (file, cost->number);

    fprintf (out, "%s\n{\"line\": %u", i > 0 ? "," : "", cost->number);
    print_costs (out, cost->self, cost->total);
    print_member (out, ", ", "text", text);
    fprintf (out, ", \"skid\": %s", cost->skidded_from != EMBER_NONE ? "true" : "false");
    fputc ('}', out);
  }
  fputs ("]}", out);
}

static void
print_instruction_json (const EmberAnnotation *annotation, guint index, FILE *out)
{
  const EmberAnnotatedInstruction *row = ember_annotation_get_instruction (annotation, index);
  const EmberPlace *places = ember_annotation_get_places (annotation, index);

  fprintf (out, "\n{\"address\": %" G_GUINT64_FORMAT ", \"size\": %u", row->address, row->size);
  print_member (out, ", ", "text", row->text);
  print_member (out, ", ", "target", row->target);
  print_costs (out, row->self, row->total);
  fprintf (out, ", \"skid\": %s, \"places\": [", row->skidded ? "true" : "false");
  for (guint32 i = 0; i < row->n_places; i++) {
    print_member (out, i > 0 ? ", {" : "{", "name", places[i].function);
    print_member (out, ", ", "file", places[i].path);
    fprintf (out, places[i].path != NULL ? ", \"line\": %u}" : ", \"line\": null}", places[i].line);
  }
  fputs ("]}", out);
}

void
ember_annotation_print_json (const EmberAnnotation *annotation, const char *name,
                             const EmberIdSet *functions, gboolean with_instructions, FILE *out)
{
  EmberCostRow sum = ember_breakdown_sum (annotation->tree, functions);

  print_member (out, "{", "metric", get_metric (annotation)->name);
  print_member (out, ", ", "unit", ember_unit_get_name (get_metric (annotation)->unit));
  fprintf (out, ", \"total\": %" G_GUINT64_FORMAT, annotation->tree->total[EMBER_ROOT_NODE]);
  print_member (out, ", \"function\": {", "name", name);
  print_costs (out, sum.self, sum.total);
  fprintf (out, "}, \"unplaced\": %" G_GUINT64_FORMAT ", \"files\": [", annotation->unplaced);
  for (guint i = 0; i < annotation->files->len; i++) {
    fputs (i > 0 ? "," : "", out);
    print_file_json (ember_annotation_get_file (annotation, i), out);
  }
  if (with_instructions)
    fprintf (out, "], \"unlisted\": %" G_GUINT64_FORMAT ", \"instructions\": [",
             annotation->unlisted);
  for (guint i = 0; with_instructions && i < annotation->instructions->len; i++) {
    fputs (i > 0 ? "," : "", out);
    print_instruction_json (annotation, i, out);
  }
  fputs ("]}\n", out);
}

void
ember_annotation_warn (const EmberAnnotation *annotation, gboolean with_instructions)
{
  gboolean any_missing = FALSE;

  for (guint i = 0; i < annotation->files->len; i++) {
    const EmberAnnotatedFile *file = ember_annotation_get_file (annotation, i);

    if (file->caution != NULL)
      ember_print_warning ("%s", file->caution);
    any_missing |= file->source == NULL;
  }
  if (any_missing)
    ember_print_notice (_ ("--source-dir DIR or --source-map OLD=NEW says where source is."));
  if (with_instructions && annotation->unlisted > 0)
    ember_print_warning (
        _ ("%s is in copies of this function that are not listed."),
        ember_format_weight (annotation->unlisted, get_metric (annotation)->unit).text);
}
