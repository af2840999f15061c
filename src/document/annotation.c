#include <glib/gi18n.h>

#include "analysis/layout/short-name.h"
#include "document/annotation-private.h"
#include "document/document-private.h"

EmberAnnotator *
ember_annotator_new (void)
{
  return g_new0 (EmberAnnotator, 1);
}

static void
forget_files (EmberAnnotator *annotator)
{
  g_clear_pointer (&annotator->symbolizer, ember_symbolizer_free);
  g_clear_pointer (&annotator->local, ember_embedded_unref);
  g_clear_pointer (&annotator->names, ember_names_unref);
}

void
ember_annotator_free (EmberAnnotator *annotator)
{
  forget_files (annotator);
  g_free (annotator);
}

/* New names in a document mean new places to look. Those of a live recording do not. */
static void
prepare (EmberAnnotator *annotator, const EmberProfile *profile, EmberDocument *document)
{
  if (annotator->symbolizer != NULL && (document == NULL || annotator->names == profile->names))
    return;
  forget_files (annotator);
  annotator->symbolizer =
      document != NULL ? ember_document_new_symbolizer (document) : ember_symbolizer_new (NULL);
  annotator->local = ember_embedded_new (profile->n_modules);
  annotator->names = ember_names_ref (profile->names);
}

static void
mark_skidded_line (EmberAnnotation *annotation, guint row)
{
  const EmberPlace *to = ember_annotation_get_innermost (annotation, row);
  const EmberPlace *from = ember_annotation_get_innermost (annotation, row - 1);
  const EmberAnnotatedFile *file = ember_annotation_find_file (annotation, to->path);

  if (file == NULL || from->path == NULL || (from->path == to->path && from->line == to->line))
    return;
  for (guint i = 0; i < file->lines->len; i++) {
    EmberLineCost *line = &g_array_index (file->lines, EmberLineCost, i);

    if (line->number == to->line &&
        ember_annotation_get_instruction (annotation, row)->self > line->self / 2)
      line->skidded_from = row - 1;
  }
}

EmberAnnotation *
ember_annotate (EmberAnnotator *annotator, EmberCallTree *tree, const EmberIdSet *functions,
                const EmberAnnotateOptions *options)
{
  EmberAnnotation *annotation = g_new0 (EmberAnnotation, 1);

  annotation->tree = ember_call_tree_ref (tree);
  annotation->function = functions->ids[0];
  annotation->files = g_array_new (FALSE, FALSE, sizeof (EmberAnnotatedFile));
  annotation->instructions = g_array_new (FALSE, FALSE, sizeof (EmberAnnotatedInstruction));
  annotation->places = g_array_new (FALSE, FALSE, sizeof (EmberPlace));
  annotation->strings = g_string_chunk_new (4096);
  g_array_set_clear_func (annotation->files, ember_annotated_file_clear);

  prepare (annotator, tree->profile, options->document);
  ember_annotate_lines (annotator, annotation, functions, &options->source_places);
  ember_annotate_instructions (annotator, annotation, functions);
  for (guint row = 1; row < annotation->instructions->len; row++)
    if (ember_annotation_get_instruction (annotation, row)->skidded)
      mark_skidded_line (annotation, row);
  return annotation;
}

void
ember_annotation_free (EmberAnnotation *annotation)
{
  ember_call_tree_unref (annotation->tree);
  g_array_unref (annotation->files);
  g_array_unref (annotation->instructions);
  g_array_unref (annotation->places);
  g_string_chunk_free (annotation->strings);
  g_free (annotation->why_no_lines);
  g_free (annotation->why_no_code);
  g_free (annotation);
}

const EmberAnnotatedFile *
ember_annotation_find_file (const EmberAnnotation *annotation, const char *path)
{
  for (guint i = 0; i < annotation->files->len; i++)
    if (g_strcmp0 (ember_annotation_get_file (annotation, i)->path, path) == 0)
      return ember_annotation_get_file (annotation, i);
  return NULL;
}

static void
append_line (GString *text, const char *separator, const EmberPlace *place)
{
  const char *slash = place->path != NULL ? strrchr (place->path, '/') : NULL;

  if (place->path != NULL)
    g_string_append_printf (text, "%s%s:%u", separator, slash != NULL ? slash + 1 : place->path,
                            place->line);
}

char *
ember_annotation_describe_place (const EmberAnnotation *annotation, guint row)
{
  const EmberPlace *places = ember_annotation_get_places (annotation, row);
  guint32 n_places = ember_annotation_get_instruction (annotation, row)->n_places;
  GString *text = g_string_new (NULL);

  append_line (text, "", &places[0]);
  if (n_places > 1) {
    g_autofree char *name =
        ember_name_shorten (places[n_places - 1].function, EMBER_NAME_NO_ARGUMENTS);

    g_string_append_printf (text, n_places > 2 ? " → … → %s" : " → %s", name);
    append_line (text, ", ", &places[n_places - 1]);
  }
  return g_string_free (text, FALSE);
}

char *
ember_annotation_describe_skid (const EmberAnnotation *annotation, const EmberAnnotatedFile *file,
                                const EmberLineCost *line)
{
  const EmberPlace *from = ember_annotation_get_innermost (annotation, line->skidded_from);
  g_autofree char *name = g_path_get_basename (from->path);

  if (g_str_equal (from->path, file->path))
    return g_strdup_printf (_ ("cost probably from line %u"), from->line);
  return g_strdup_printf (_ ("cost probably from line %u of %s"), from->line, name);
}
