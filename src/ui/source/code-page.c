#include "ui/source/code-page.h"

#include <glib/gi18n.h>

#include "analysis/format.h"
#include "analysis/layout/short-name.h"
#include "analysis/text.h"
#include "ui/model/wording.h"

/* A text view takes seconds to load a huge file, so of one only the lines near a cost are shown. */
#define MAX_WHOLE_LINES 8000
#define NEAR_LINES 150
#define COMMENT_COLUMN 38

static EmberCodePage *
page_new (const EmberAnnotation *annotation, const EmberAnnotatedFile *file)
{
  EmberCodePage *page = g_new (EmberCodePage, 1);

  *page = (EmberCodePage){ annotation, file, g_string_new (NULL),
                           g_array_new (FALSE, FALSE, sizeof (EmberCodeRow)), 0 };
  return page;
}

void
ember_code_page_free (EmberCodePage *page)
{
  g_string_free (page->text, TRUE);
  g_array_unref (page->rows);
  g_free (page);
}

static void
add_row (EmberCodePage *page, EmberCodeRow row, const char *text)
{
  if (page->rows->len > 0)
    g_string_append_c (page->text, '\n');
  ember_text_append_printable (page->text, text);
  g_array_append_val (page->rows, row);
  page->heaviest = MAX (page->heaviest, row.total);
}

/* Spelt as a comment, it also ends any comment that the gap cut into. */
static void
add_gap (EmberCodePage *page, guint32 n_lines)
{
  g_autofree char *words =
      g_strdup_printf (ngettext ("%s line left out", "%s lines left out", n_lines),
                       ember_format_count (n_lines).text);
  g_autofree char *comment = g_strdup_printf ("/* … %s … */", words);

  if (n_lines > 0)
    add_row (page, (EmberCodeRow){ .key = EMBER_NONE }, comment);
}

static void
add_line (EmberCodePage *page, EmberLineCost cost, const char *text)
{
  add_row (page,
           (EmberCodeRow){ .key = cost.number,
                           .number = cost.number,
                           .self = cost.self,
                           .total = cost.total,
                           .skidded = cost.skidded_from != EMBER_NONE },
           text != NULL ? text : "");
}

static gboolean
is_near (guint32 a, guint32 b)
{
  return MAX (a, b) - MIN (a, b) <= NEAR_LINES;
}

EmberCodePage *
ember_code_page_new_for_file (const EmberAnnotation *annotation, const EmberAnnotatedFile *file)
{
  EmberCodePage *page = page_new (annotation, file);
  const EmberLineCost *costs = (gpointer) file->lines->data;
  guint32 n_lines = file->source != NULL ? file->source->n_lines : 0, n_left_out = 0;
  guint next = 0;

  for (guint32 number = 1; number <= n_lines; number++) {
    gboolean has_next = next < file->lines->len,
             has_cost = has_next && costs[next].number == number;
    gboolean wanted = n_lines <= MAX_WHOLE_LINES || is_near (number, file->first_line) ||
                      (has_next && is_near (number, costs[next].number)) ||
                      (next > 0 && is_near (number, costs[next - 1].number));
    g_autofree char *line = wanted ? ember_annotated_file_dup_line (file, number) : NULL;
    g_autofree char *text = line != NULL ? ember_text_printable_source (line) : NULL;

    if (line == NULL && !has_cost) {
      n_left_out++;
      continue;
    }
    add_gap (page, n_left_out);
    n_left_out = 0;
    add_line (page, has_cost ? costs[next++] : (EmberLineCost){ number, 0, 0, EMBER_NONE }, text);
  }
  add_gap (page, n_left_out);

  /* No cost goes unseen for want of its text. */
  for (; next < file->lines->len; next++)
    add_line (page, costs[next], NULL);
  return page;
}

static void
append_comment (GString *text, const EmberAnnotation *annotation, guint index, const char *place)
{
  const EmberPlace *inner = ember_annotation_get_innermost (annotation, index);
  g_autofree char *line = ember_annotated_file_dup_line (
      ember_annotation_find_file (annotation, inner->path), inner->line);
  g_autofree char *code = ember_text_printable_source (line != NULL ? g_strstrip (line) : "");

  g_string_append_printf (text, "%*s  ; %s   %s",
                          (int) MAX (0, COMMENT_COLUMN - g_utf8_strlen (text->str, -1)), "", place,
                          code);
}

static void
add_instruction (EmberCodePage *page, guint index, const char *place)
{
  const EmberAnnotatedInstruction *instruction =
      ember_annotation_get_instruction (page->annotation, index);
  EmberCodeRow row = {
    index, instruction->address, instruction->self, instruction->total, instruction->skidded, 0, 0
  };
  g_autoptr (GString) text = g_string_new ("  ");
  const char *last_operand = strrchr (instruction->text, ' ');

  g_string_append (text, instruction->text);
  if (instruction->target != NULL) {
    g_autofree char *name = ember_name_shorten (instruction->brief_target, EMBER_NAME_NO_ARGUMENTS);
    g_string_append_printf (text, instruction->target_row != EMBER_NONE ? " ‹%s›" : " <%s>", name);
  }
  if (instruction->target_row != EMBER_NONE && last_operand != NULL) {
    row.link_start = (guint32) (last_operand - instruction->text) + 3;
    row.link_end = (guint32) g_utf8_strlen (text->str, -1);
  }
  if (place != NULL && place[0] != '\0')
    append_comment (text, page->annotation, index, place);
  add_row (page, row, text->str);
}

EmberCodePage *
ember_code_page_new_for_instructions (const EmberAnnotation *annotation)
{
  EmberCodePage *page = page_new (annotation, NULL);
  const EmberCodeRow no_code = { .key = EMBER_NONE };
  g_autofree char *last_place = NULL;

  for (guint i = 0; i < annotation->instructions->len; i++) {
    const EmberAnnotatedInstruction *instruction = ember_annotation_get_instruction (annotation, i);
    g_autofree char *place = ember_annotation_describe_place (annotation, i);
    g_autofree char *heading =
        instruction->heading != NULL ? g_strconcat (instruction->heading, ":", NULL) : NULL;

    if (heading != NULL && i > 0)
      add_row (page, no_code, "");
    if (instruction->after_gap)
      add_row (page, no_code, heading != NULL ? heading : "  …");
    add_instruction (page, i,
                     instruction->after_gap || g_strcmp0 (place, last_place) != 0 ? place : NULL);
    g_free (last_place);
    last_place = g_steal_pointer (&place);
  }
  return page;
}

const EmberCodeRow *
ember_code_page_get_row (const EmberCodePage *page, guint row)
{
  return page != NULL && row < page->rows->len ? &g_array_index (page->rows, EmberCodeRow, row)
                                               : NULL;
}

guint
ember_code_page_find (const EmberCodePage *page, guint32 key)
{
  for (guint row = 0; page != NULL && key != EMBER_NONE && row < page->rows->len; row++)
    if (ember_code_page_get_row (page, row)->key == key)
      return row;
  return EMBER_NONE;
}

static gboolean
comes_before (const EmberCodeRow *a, const EmberCodeRow *b)
{
  return a->total != b->total ? a->total > b->total : a < b;
}

guint
ember_code_page_step_by_cost (const EmberCodePage *page, guint row, gboolean lighter)
{
  const EmberCodeRow *from = ember_code_page_get_row (page, row), *best = NULL;
  guint found = EMBER_NONE;

  if (from == NULL)
    return EMBER_NONE;
  lighter |= from->total == 0;
  for (guint i = 0; i < page->rows->len; i++) {
    const EmberCodeRow *other = ember_code_page_get_row (page, i);

    if (other->total > 0 && other != from &&
        (from->total == 0 || comes_before (from, other) == lighter) &&
        (best == NULL || comes_before (other, best) == lighter)) {
      best = other;
      found = i;
    }
  }
  return found;
}

static char *
describe_skid (const EmberCodePage *page, const EmberCodeRow *row)
{
  for (guint i = 0; page->file != NULL && i < page->file->lines->len; i++) {
    const EmberLineCost *line = &g_array_index (page->file->lines, EmberLineCost, i);
    if (line->number == row->key)
      return ember_annotation_describe_skid (page->annotation, page->file, line);
  }
  return g_strdup (_ ("cost probably from the instruction before"));
}

char *
ember_code_page_describe (const EmberCodePage *page, guint index)
{
  const EmberCodeRow *row = ember_code_page_get_row (page, index);

  if (row == NULL || row->key == EMBER_NONE)
    return NULL;

  const EmberCallTree *tree = page->annotation->tree;
  guint64 whole = tree->total[EMBER_ROOT_NODE];
  g_autofree char *name = page->file != NULL
                              ? g_strdup_printf (_ ("Line %u"), row->key)
                              : g_strdup_printf ("%" G_GINT64_MODIFIER "x", row->number);
  GString *text = g_string_new (NULL);

  if (row->total == 0)
    g_string_printf (text, _ ("%s: no samples"), name);
  else
    g_string_printf (text, _ ("%s: self %s (%s), total %s (%s)"), name,
                     ember_format_weight (row->self, ember_tree_get_unit (tree)).text,
                     ember_format_share (row->self, whole).text,
                     ember_format_weight (row->total, ember_tree_get_unit (tree)).text,
                     ember_format_share (row->total, whole).text);
  if (row->skidded) {
    g_autofree char *skid = describe_skid (page, row);
    g_string_append_printf (text, "\n↑ %s", skid);
  }

  const EmberPlace *places =
      page->file == NULL ? ember_annotation_get_places (page->annotation, row->key) : NULL;
  for (guint32 i = 0; places != NULL &&
                      i < ember_annotation_get_instruction (page->annotation, row->key)->n_places;
       i++) {
    g_autofree char *function = ember_name_shorten (places[i].function, EMBER_NAME_NO_ARGUMENTS);
    g_autofree char *file = places[i].path != NULL ? g_path_get_basename (places[i].path) : NULL;

    if (file != NULL)
      g_string_append_printf (text, "\n%s%s, %s:%u", i > 0 ? "→ " : "", function, file,
                              places[i].line);
  }
  return g_string_free (text, FALSE);
}

EmberCodePages *
ember_code_pages_new (EmberAnnotation *annotation)
{
  EmberCodePages *pages = g_new (EmberCodePages, 1);

  pages->annotation = annotation;
  pages->files = g_ptr_array_new_with_free_func ((GDestroyNotify) ember_code_page_free);
  for (guint i = 0; i < annotation->files->len; i++)
    g_ptr_array_add (pages->files, ember_code_page_new_for_file (
                                       annotation, ember_annotation_get_file (annotation, i)));
  pages->instructions = ember_code_page_new_for_instructions (annotation);
  return pages;
}

void
ember_code_pages_free (EmberCodePages *pages)
{
  g_ptr_array_unref (pages->files);
  ember_code_page_free (pages->instructions);
  ember_annotation_free (pages->annotation);
  g_free (pages);
}
