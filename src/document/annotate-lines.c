/* The source files of a function, where their text comes from, and how far to trust it. */
#include <glib/gi18n.h>

#include "analysis/remedies.h"
#include "analysis/sites.h"
#include "document/annotation-private.h"
#include "symbols/code-reader.h"

void
ember_annotated_file_clear (gpointer data)
{
  EmberAnnotatedFile *file = data;

  g_clear_pointer (&file->source, ember_source_unref);
  g_free (file->found_at);
  g_free (file->caution);
  g_array_unref (file->lines);
}

char *
ember_annotated_file_dup_line (const EmberAnnotatedFile *file, guint32 number)
{
  gsize length = 0;
  const char *line = file != NULL && file->source != NULL
                         ? ember_source_get_line (file->source, number, &length)
                         : NULL;

  return g_strndup (line, length);
}

const char *
ember_annotated_file_describe (const EmberAnnotatedFile *file)
{
  if (file->source == NULL)
    return _ ("not found");
  if (file->source->flags & EMBER_SOURCE_DIFFERS)
    return _ ("not the file that was compiled");
  if (file->source->flags & EMBER_SOURCE_NEWER)
    return _ ("newer than the program");
  if (file->found_at != NULL)
    return _ ("from this machine, not from the capture");
  return file->source->flags & EMBER_SOURCE_EXCERPT ? _ ("hot parts, as recorded")
                                                    : _ ("as recorded");
}

static EmberAnnotatedFile *
add_file (EmberAnnotation *annotation, const char *path)
{
  if (ember_annotation_find_file (annotation, path) == NULL) {
    EmberAnnotatedFile file = { .path = path,
                                .lines = g_array_new (FALSE, FALSE, sizeof (EmberLineCost)) };
    g_array_append_val (annotation->files, file);
  }
  return (EmberAnnotatedFile *) ember_annotation_find_file (annotation, path);
}

static int
compare_lines (gconstpointer left, gconstpointer right)
{
  const EmberLineCost *a = left, *b = right;

  return (a->number > b->number) - (a->number < b->number);
}

/* The heaviest line, unless that is a call and a line that was inlined from this same file does
 * most of its work. */
static guint32
find_hottest_line (const EmberAnnotatedFile *file)
{
  EmberLineCost by_total = { .number = file->first_line }, by_self = { 0 };

  for (guint i = 0; i < file->lines->len; i++) {
    EmberLineCost line = g_array_index (file->lines, EmberLineCost, i);

    by_total = line.total > by_total.total ? line : by_total;
    by_self = line.self > by_self.self ? line : by_self;
  }
  return by_self.self > by_total.total / 3 ? by_self.number : by_total.number;
}

static gboolean
lacks_lines (const EmberAnnotatedFile *file, const EmberSource *source)
{
  gsize length;

  for (guint i = 0; i < file->lines->len; i++)
    if (ember_source_get_line (source, g_array_index (file->lines, EmberLineCost, i).number,
                               &length) == NULL)
      return TRUE;
  return FALSE;
}

static char *
explain_file (const EmberProfile *profile, const EmberAnnotatedFile *file)
{
  const char *shown = file->found_at != NULL ? file->found_at : file->path;

  if (file->source == NULL)
    return g_strdup_printf (
        profile->embedded != NULL && profile->embedded->source_withheld
            ? _ ("Source was left out of this capture, and “%s” is not on this machine.")
            : _ ("“%s” is neither in the capture nor on this machine."),
        shown);
  if (file->source->flags & EMBER_SOURCE_DIFFERS)
    return g_strdup_printf (_ ("“%s” is not the file that the program was built from, so costs may "
                               "stand at the wrong lines."),
                            shown);
  if (file->source->flags & EMBER_SOURCE_NEWER)
    return g_strdup_printf (
        _ ("“%s” is newer than the program, so costs may stand at the wrong lines."), shown);
  if (!lacks_lines (file, file->source))
    return NULL;
  return g_strdup_printf (
      file->source->flags & EMBER_SOURCE_EXCERPT
          ? _ ("The capture has only the hot parts of “%s”, and the whole file is not on this "
               "machine.")
          : _ ("“%s” is too short to be the file that the program was built from."),
      shown);
}

/* A frame that has a line in the file @path, or EMBER_NONE. */
static EmberFrameId
find_frame (const EmberNames *names, const EmberIdSet *functions, const char *path)
{
  for (EmberFrameId frame = 0; frame < names->n_frames; frame++)
    for (guint32 at = names->chain_start[frame]; at < names->chain_start[frame + 1]; at++)
      if (names->locations[at].file != EMBER_NONE &&
          names->files[names->locations[at].file] == path &&
          ember_chain_find (names, frame, functions) != EMBER_NONE)
        return frame;
  return EMBER_NONE;
}

static void
read_from_this_machine (EmberAnnotator *annotator, const EmberProfile *profile,
                        const EmberIdSet *functions, const EmberSourcePlaces *places,
                        EmberAnnotatedFile *file)
{
  EmberFrameId frame = find_frame (profile->names, functions, file->path);
  EmberModuleId module = frame != EMBER_NONE ? profile->frames[frame].module
                                             : profile->names->functions[functions->ids[0]].module;
  EmberSourceBuild build = { profile->modules[module].mtime_ns, NULL };

  /* The checksum is worth reading the debug information for only once there is a file. */
  file->source = ember_source_find (file->path, places, &build, &file->found_at);
  if (file->source != NULL && frame != EMBER_NONE)
    build.digest =
        ember_symbolizer_find_checksum (annotator->symbolizer, profile, frame, file->path);
  if (build.digest != NULL) {
    ember_source_unref (file->source);
    g_free (file->found_at);
    file->source = ember_source_find (file->path, places, &build, &file->found_at);
  }
}

static void
find_text (EmberAnnotator *annotator, const EmberProfile *profile, const EmberIdSet *functions,
           const EmberSourcePlaces *places, EmberAnnotatedFile *file)
{
  EmberSource *carried = ember_embedded_find_source (profile->embedded, file->path);

  if (carried == NULL || carried->flags != 0)
    read_from_this_machine (annotator, profile, functions, places, file);
  if (carried == NULL)
    return;

  if (file->source != NULL) {
    guint32 doubts = carried->flags & ~(guint32) EMBER_SOURCE_EXCERPT;
    gboolean is_same = memcmp (file->source->digest, carried->digest, EMBER_DIGEST_SIZE) == 0;
    gboolean was_located = !g_str_equal (file->found_at, file->path);

    /* The whole of what the capture has a part of, or the user's answer to a doubt. */
    if (is_same) {
      file->source->flags = doubts;
      g_clear_pointer (&file->found_at, g_free);
      return;
    }
    if (was_located && doubts != 0)
      return;
    /* Another version is better than no text at all. */
    if (doubts == 0 && lacks_lines (file, carried)) {
      file->source->flags = EMBER_SOURCE_DIFFERS;
      return;
    }
    ember_source_unref (file->source);
    g_clear_pointer (&file->found_at, g_free);
  }
  file->source = ember_source_ref (carried);
}

static char *
explain_no_lines (const EmberProfile *profile, const EmberFunction *function)
{
  EmberModuleKind kind = profile->modules[function->module].kind;
  EmberNaming naming = profile->names->naming[function->module];

  if (kind == EMBER_MODULE_KERNEL)
    return g_strdup (_ ("The kernel gives the names of its functions, but not their lines."));
  if (kind == EMBER_MODULE_JIT)
    return g_strdup (_ ("Code that a runtime generated has names, but no lines."));
  if (kind != EMBER_MODULE_FILE && kind != EMBER_MODULE_VDSO)
    return g_strdup (_ ("This stands for frames that are not known, so it has no lines."));
  if (naming <= EMBER_NAMING_WRONG_FILE) {
    EmberAdvice advice = ember_advice_for_module (ember_maker_of (profile),
                                                  &profile->modules[function->module], naming);
    return g_strjoin (" ", advice.cause, advice.remedy, NULL);
  }
  return g_strdup_printf (
      _ ("There is no debug information for this function of %s, so it has no lines. Build it with "
         "-g, or install its debug package or download its symbols."),
      function->module_name);
}

void
ember_annotate_lines (EmberAnnotator *annotator, EmberAnnotation *annotation,
                      const EmberIdSet *functions, const EmberSourcePlaces *places)
{
  const EmberProfile *profile = annotation->tree->profile;
  const EmberNames *names = profile->names;
  g_autoptr (GArray) rows = ember_sites_by_line_within (annotation->tree, functions);

  for (guint32 i = 0; i < functions->len; i++) {
    const EmberFunction *function = &names->functions[functions->ids[i]];

    if (function->file != EMBER_NONE && function->line > 0) {
      EmberAnnotatedFile *file = add_file (annotation, names->files[function->file]);
      file->first_line =
          file->first_line > 0 ? MIN (file->first_line, function->line) : function->line;
    }
  }
  for (guint i = 0; i < rows->len; i++) {
    const EmberPlaceRow *row = &g_array_index (rows, EmberPlaceRow, i);
    EmberLineCost cost = { row->place.line, row->self, row->total, EMBER_NONE };

    if (row->place.file != EMBER_NONE)
      g_array_append_val (add_file (annotation, names->files[row->place.file])->lines, cost);
    else
      annotation->unplaced = row->self;
  }

  /* A function may be declared in one file and have all its lines in another. */
  for (guint i = annotation->files->len; i-- > 0 && annotation->files->len > 1;)
    if (ember_annotation_get_file (annotation, i)->lines->len == 0)
      g_array_remove_index (annotation->files, i);

  for (guint i = 0; i < annotation->files->len; i++) {
    EmberAnnotatedFile *file = &g_array_index (annotation->files, EmberAnnotatedFile, i);

    g_array_sort (file->lines, compare_lines);
    file->hottest_line = find_hottest_line (file);
    find_text (annotator, profile, functions, places, file);
    file->caution = explain_file (profile, file);
  }
  if (annotation->files->len == 0)
    annotation->why_no_lines = explain_no_lines (profile, &names->functions[annotation->function]);
}
