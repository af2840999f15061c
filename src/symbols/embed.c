#include "symbols/embed.h"

#include "symbols/code-reader.h"
#include "symbols/source-files.h"
#include "symbols/symbolizer-private.h"
#include "symbols/usage.h"

#define MAX_CODE_SIZE ((gsize) 128 << 10)
#define MAX_SOURCE_SIZE ((gsize) 1 << 20)
#define MAX_WHOLE_FILE_SIZE ((gsize) 64 << 10)
#define CONTEXT_LINES 20
#define MAX_LEAD_LINES 200 /* from where a function starts to a line of it that has samples */

typedef struct {
  guint32 first;
  guint32 last;
} Lines;

/* A file that sampled code comes from. */
typedef struct {
  const char *path;
  EmberFrameId frame; /* the first that names it */
  GArray *lines;      /* the Lines that an excerpt must have */
} Wanted;

typedef struct {
  EmberSymbolizer *symbolizer;
  const EmberProfile *profile;
  GCancellable *cancellable;
  EmberEmbedded *embedded;
  GPtrArray *wanted;   /* those of the hottest functions first */
  GHashTable *by_path; /* of the same */
} Embedding;

static void
free_wanted (gpointer data)
{
  Wanted *wanted = data;

  g_array_unref (wanted->lines);
  g_free (wanted);
}

static void
want_lines (Embedding *self, const EmberNames *names, const EmberLocation *location,
            EmberFrameId frame)
{
  const EmberFunction *function = &names->functions[location->function];
  const char *path = names->files[location->file];
  Wanted *wanted = g_hash_table_lookup (self->by_path, path);
  Lines lines = { location->line, location->line };

  if (wanted == NULL) {
    wanted = g_new (Wanted, 1);
    *wanted = (Wanted){ path, frame, g_array_new (FALSE, FALSE, sizeof (Lines)) };
    g_ptr_array_add (self->wanted, wanted);
    g_hash_table_insert (self->by_path, (gpointer) path, wanted);
  }
  if (function->file == location->file && function->line > 0 &&
      location->line - function->line <= MAX_LEAD_LINES)
    lines.first = function->line;
  g_array_append_val (wanted->lines, lines);
}

/* The paths come from the debug information itself, never from the names in a capture, which
 * anyone may have written. Returns whether the files at hand know as much as those names. */
static gboolean
want_source (Embedding *self, EmberFrameId frame)
{
  const EmberFrame *raw = &self->profile->frames[frame];
  EmberBinaryNamer *namer =
      ember_symbolizer_get_namer (self->symbolizer, self->profile, raw->module, self->cancellable);
  g_autoptr (GArray) chain = g_array_new (FALSE, FALSE, sizeof (EmberLocation));

  if (namer == NULL)
    return FALSE;
  ember_binary_namer_name_offset (namer, raw->offset, chain);
  for (guint i = 0; i < chain->len; i++) {
    const EmberLocation *location = &g_array_index (chain, EmberLocation, i);
    if (location->file != EMBER_NONE && location->line > 0)
      want_lines (self, ember_symbolizer_get_table (self->symbolizer, raw->module), location,
                  frame);
  }
  return ember_binary_namer_get_naming (namer) >= self->profile->names->naming[raw->module];
}

static void
keep_code (EmberEmbedded *embedded, const EmberEmbedded *old)
{
  for (guint32 i = 0; old != NULL && i < old->n_code; i++)
    if (ember_embedded_find_code (embedded, old->code[i].module, old->code[i].offset) == NULL)
      ember_embedded_add_code (embedded, &old->code[i], old->names);
}

static void
embed_code (Embedding *self)
{
  const EmberProfile *profile = self->profile;
  g_autoptr (GArray) frames = ember_usage_list_hot_frames (profile);
  gsize size = 0;

  for (guint i = 0; i < frames->len && !g_cancellable_is_cancelled (self->cancellable); i++) {
    EmberFrameId frame = g_array_index (frames, EmberFrameId, i);
    const EmberFrame *raw = &profile->frames[frame];
    guint32 n_before = self->embedded->n_code;

    if (want_source (self, frame) ||
        ember_embedded_find_code (profile->embedded, raw->module, raw->offset) == NULL)
      ember_symbolizer_read_code (self->symbolizer, profile, frame, MAX_CODE_SIZE - size,
                                  self->embedded, self->cancellable);
    for (guint32 added = n_before; added < self->embedded->n_code; added++)
      size += self->embedded->code[added].size;
  }
  keep_code (self->embedded, profile->embedded);
}

/* Keeps the lines of @old too, an earlier excerpt of the same text or NULL. */
static EmberSource *
make_excerpt (const EmberSource *whole, const GArray *wanted, const EmberSource *old)
{
  g_autofree guint8 *keep = g_new0 (guint8, whole->n_lines + 1);
  g_autoptr (GString) text = g_string_new (NULL);
  guint32 flags = whole->flags;
  gsize length;

  for (guint i = 0; i < wanted->len; i++) {
    const Lines *lines = &g_array_index (wanted, Lines, i);
    guint64 last = MIN ((guint64) lines->last + CONTEXT_LINES, whole->n_lines);

    for (guint64 line = MAX (lines->first, CONTEXT_LINES) - CONTEXT_LINES; line <= last; line++)
      keep[line] = TRUE;
  }
  for (guint32 line = 1; line <= whole->n_lines; line++) {
    if (keep[line] || (old != NULL && ember_source_get_line (old, line, &length) != NULL)) {
      const char *kept = ember_source_get_line (whole, line, &length);
      g_string_append_len (text, kept, (gssize) length);
    } else {
      g_string_append_c (text, EMBER_SOURCE_OMITTED);
      flags |= EMBER_SOURCE_EXCERPT;
    }
    g_string_append_c (text, '\n');
  }
  return ember_source_new (whole->path, text->str, (guint32) text->len, flags, whole->digest);
}

static gboolean
is_own (const EmberBinary *file)
{
  return file == NULL || ember_uid_is_own (ember_binary_get_owner (file));
}

static EmberSource *
read_wanted (Embedding *self, const Wanted *wanted, const EmberSource *old)
{
  const EmberFrame *raw = &self->profile->frames[wanted->frame];
  EmberBinaryNamer *namer =
      ember_symbolizer_get_namer (self->symbolizer, self->profile, raw->module, self->cancellable);

  if (namer == NULL)
    return NULL;

  const EmberBinaryFiles *files = ember_binary_namer_get_files (namer);
  EmberSourceBuild build = {
    self->profile->modules[raw->module].mtime_ns,
    old != NULL ? old->digest : ember_binary_namer_find_checksum (namer, raw->offset, wanted->path),
  };
  g_autoptr (EmberSource) whole = ember_source_read_to_embed (
      wanted->path, ember_symbolizer_get_root (self->symbolizer, raw->module),
      is_own (files->binary) && is_own (files->debug_file) && is_own (files->shared_debug_file),
      &build);

  if (whole == NULL || (old != NULL && whole->flags != 0))
    return NULL;
  if (old != NULL)
    whole->flags = old->flags & ~(guint32) EMBER_SOURCE_EXCERPT;
  if (whole->size <= MAX_WHOLE_FILE_SIZE && !g_str_has_prefix (wanted->path, "/usr/"))
    return g_steal_pointer (&whole);
  return make_excerpt (whole, wanted->lines, old);
}

/* Lines that were left out compress to nothing. */
static gsize
weigh (const EmberSource *source)
{
  gsize size = 0, length;

  for (guint32 line = 1; line <= source->n_lines; line++)
    if (ember_source_get_line (source, line, &length) != NULL)
      size += length + 1;
  return size;
}

/* What was embedded earlier is closer to what was recorded, so it only ever gains lines. */
static void
embed_source (Embedding *self)
{
  const EmberEmbedded *before = self->profile->embedded;
  gsize size = 0;

  for (guint i = 0; i < self->wanted->len && !g_cancellable_is_cancelled (self->cancellable); i++) {
    const Wanted *wanted = self->wanted->pdata[i];
    const EmberSource *old = ember_embedded_find_source (before, wanted->path);
    g_autoptr (EmberSource) source = read_wanted (self, wanted, old);

    if (source != NULL && size + weigh (source) <= MAX_SOURCE_SIZE) {
      size += weigh (source);
      ember_embedded_add_source (self->embedded, source);
    }
  }
  for (guint32 i = 0; before != NULL && i < before->n_sources; i++)
    if (ember_embedded_find_source (self->embedded, before->sources[i]->path) == NULL)
      ember_embedded_add_source (self->embedded, before->sources[i]);
}

EmberEmbedded *
ember_symbolizer_embed (EmberSymbolizer *symbolizer, const EmberProfile *profile,
                        gboolean no_source, GCancellable *cancellable)
{
  g_autoptr (GPtrArray) wanted = g_ptr_array_new_with_free_func (free_wanted);
  g_autoptr (GHashTable) by_path = g_hash_table_new (g_str_hash, g_str_equal);
  Embedding self = { symbolizer, profile, cancellable, ember_embedded_new (profile->n_modules),
                     wanted,     by_path };

  self.embedded->source_withheld =
      no_source || (profile->embedded != NULL && profile->embedded->source_withheld);
  embed_code (&self);
  if (!self.embedded->source_withheld)
    embed_source (&self);
  return self.embedded;
}

EmberEmbedded *
ember_embedded_without_source (const EmberProfile *profile)
{
  EmberEmbedded *embedded = ember_embedded_new (profile->n_modules);

  embedded->source_withheld = TRUE;
  keep_code (embedded, profile->embedded);
  return embedded;
}
