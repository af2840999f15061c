#include <string.h>

#include "analysis/rebuild/part.h"

/* By function of the embedded names: whether a transform takes it out by name. */
static guint8 *
flag_removed (const EmberPart *part)
{
  EmberProfile view = *part->from;

  view.names = part->from->embedded->names;

  guint8 *removed = g_new0 (guint8, view.names->n_functions);
  for (guint i = 0; i < part->query->n_transforms; i++) {
    const EmberTransform *transform = &part->query->transforms[i];

    if (transform->kind != EMBER_TRANSFORM_DROP && transform->kind != EMBER_TRANSFORM_MERGE)
      continue;

    g_autofree guint8 *targets = ember_transform_find_targets (transform, &view);
    for (EmberFunctionId id = 0; id < view.names->n_functions; id++)
      removed[id] |= targets[id];
  }
  return removed;
}

static gboolean
holds_any (const EmberCode *code, const EmberNames *names, const guint8 *functions)
{
  for (guint32 i = 0; i < code->n_notes; i++) {
    guint32 length;
    const EmberLocation *chain = ember_names_get_chain (names, code->notes[i].chain, &length);

    for (guint32 link = 0; link < length; link++)
      if (functions[chain[link].function])
        return TRUE;
  }
  return FALSE;
}

static void
copy_code (EmberPart *part, EmberNameMap *map, EmberCode code, const guint8 *removed)
{
  code.module = ember_part_copy_module (part, code.module);
  code.notes = g_memdup2 (code.notes, code.n_notes * sizeof *code.notes);
  for (EmberCodeNote *note = code.notes; note < code.notes + code.n_notes; note++) {
    guint32 length;
    const EmberLocation *chain = ember_names_get_chain (map->from, note->chain, &length);

    g_array_set_size (part->chain, 0);
    for (guint32 link = 0; link < length; link++)
      ember_part_copy_location (part, map, &chain[link]);
    ember_names_add_frame (map->to, &g_array_index (part->chain, EmberLocation, 0), length);
    note->chain = map->to->n_frames - 1;
    note->target = note->target != EMBER_NONE && !removed[note->target]
                       ? ember_part_copy_function (part, map, note->target)
                       : EMBER_NONE;
  }
  g_array_append_val (part->builder->code, code);
}

static void
copy_used_code (EmberPart *part)
{
  const EmberProfile *from = part->from;
  const EmberEmbedded *old = from->embedded;
  g_autofree guint8 *removed = flag_removed (part);
  g_autofree guint8 *is_used = g_new0 (guint8, old->n_code);
  g_auto (EmberNameMap) map;

  for (EmberFrameId id = 0; id < from->n_frames; id++) {
    const EmberFrame *frame = &from->frames[id];
    const EmberCode *code = part->frame_is_used[id]
                                ? ember_embedded_find_code (old, frame->module, frame->offset)
                                : NULL;

    if (code != NULL)
      is_used[code - old->code] = TRUE;
  }
  ember_name_map_init (&map, old->names, part->builder->code_names);
  for (guint32 i = 0; i < old->n_code; i++)
    if (is_used[i] && !holds_any (&old->code[i], old->names, removed))
      copy_code (part, &map, old->code[i], removed);
}

static EmberFileId
find_file (const EmberNames *names, const char *path)
{
  for (EmberFileId id = 0; id < names->n_files; id++)
    if (g_str_equal (names->files[id], path))
      return id;
  return EMBER_NONE;
}

/* Flags the lines of each function of @names that lies in @source, from where it is declared to the
 * last that is known to be its own. Returns whether there are any. */
static gboolean
flag_lines (const EmberNames *names, const EmberSource *source, guint8 *keep)
{
  EmberFileId file = find_file (names, source->path);

  if (file == EMBER_NONE)
    return FALSE;

  g_autofree guint32 *last = g_new0 (guint32, names->n_functions);
  for (guint32 i = 0; i < names->chain_start[names->n_frames]; i++) {
    const EmberLocation *at = &names->locations[i];

    if (at->file == file && at->line <= source->n_lines) {
      keep[at->line] = TRUE;
      last[at->function] = MAX (last[at->function], at->line);
    }
  }
  for (EmberFunctionId id = 0; id < names->n_functions; id++) {
    const EmberFunction *function = &names->functions[id];

    if (function->file == file && function->line > 0 && function->line < last[id])
      memset (keep + function->line, TRUE, last[id] - function->line);
  }
  return TRUE;
}

static gboolean
has_lost_a_function (const EmberPart *part, const char *path)
{
  const EmberNames *names = part->from->names;
  EmberFileId file = find_file (names, path);

  for (guint32 i = 0; i < names->chain_start[names->n_frames]; i++)
    if (names->locations[i].file == file &&
        part->names.functions[names->locations[i].function] == 0)
      return TRUE;
  return FALSE;
}

/* A file that also holds a function that is left out shrinks to the functions that stay. */
static void
copy_source (EmberPart *part, EmberSource *source)
{
  g_autofree guint8 *keep = g_new0 (guint8, (gsize) source->n_lines + 1);

  if (!(flag_lines (part->builder->names, source, keep) |
        flag_lines (part->builder->code_names, source, keep)))
    return;
  if (!has_lost_a_function (part, source->path)) {
    ember_builder_add_source (part->builder, source);
    return;
  }

  g_autoptr (GString) text = g_string_new (NULL);
  for (guint32 number = 1; number <= source->n_lines; number++) {
    gsize length = 1;
    const char *line = keep[number] ? ember_source_get_line (source, number, &length) : NULL;

    if (line != NULL)
      g_string_append_len (text, line, (gssize) length);
    else
      g_string_append_c (text, EMBER_SOURCE_OMITTED);
    g_string_append_c (text, '\n');
  }

  g_autoptr (EmberSource) excerpt =
      ember_source_new (source->path, text->str, (guint32) text->len,
                        source->flags | EMBER_SOURCE_EXCERPT, source->digest);
  ember_builder_add_source (part->builder, excerpt);
}

void
ember_part_copy_embedded (EmberPart *part)
{
  const EmberEmbedded *old = part->from->embedded;

  part->builder->has_embedded = TRUE;
  part->builder->source_withheld |= old->source_withheld;
  copy_used_code (part);
  for (guint32 i = 0; i < old->n_sources && !g_cancellable_is_cancelled (part->cancellable); i++)
    copy_source (part, old->sources[i]);
}
