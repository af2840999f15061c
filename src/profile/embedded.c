#include "profile/embedded.h"

#include <string.h>

#include "profile/table.h"

static void
index_lines (EmberSource *source)
{
  guint32 n_starts = 0;

  for (guint32 at = 0; at < source->size;) {
    const char *newline = memchr (source->text + at, '\n', source->size - at);

    ember_table_push (source->line_start, n_starts, at);
    at = newline != NULL ? (guint32) (newline - source->text) + 1 : source->size;
  }
  source->n_lines = ember_table_push (source->line_start, n_starts, source->size);
}

EmberSource *
ember_source_new (const char *path, const char *text, guint32 size, guint32 flags,
                  const guint8 *digest)
{
  EmberSource *source = g_atomic_rc_box_new0 (EmberSource);

  source->path = g_strdup (path);
  source->text = g_strndup (size > 0 ? text : "", size);
  source->size = size;
  source->flags = flags;
  if (digest != NULL) {
    memcpy (source->digest, digest, EMBER_DIGEST_SIZE);
  } else {
    g_autoptr (GChecksum) checksum = g_checksum_new (G_CHECKSUM_MD5);
    gsize length = EMBER_DIGEST_SIZE;

    g_checksum_update (checksum, (const guchar *) source->text, size);
    g_checksum_get_digest (checksum, source->digest, &length);
  }
  index_lines (source);
  return source;
}

EmberSource *
ember_source_ref (EmberSource *source)
{
  return g_atomic_rc_box_acquire (source);
}

static void
source_clear (gpointer data)
{
  EmberSource *source = data;

  g_free (source->path);
  g_free (source->text);
  g_free (source->line_start);
}

void
ember_source_unref (EmberSource *source)
{
  g_atomic_rc_box_release_full (source, source_clear);
}

const char *
ember_source_get_line (const EmberSource *source, guint32 number, gsize *length)
{
  if (number == 0 || number > source->n_lines)
    return NULL;

  const char *line = source->text + source->line_start[number - 1];
  *length = source->line_start[number] - source->line_start[number - 1];
  if (*length > 0 && line[*length - 1] == '\n')
    --*length;
  if (*length > 0 && line[*length - 1] == '\r')
    --*length;

  gboolean omitted = *length == 1 && line[0] == EMBER_SOURCE_OMITTED;
  return omitted && (source->flags & EMBER_SOURCE_EXCERPT) ? NULL : line;
}

EmberEmbedded *
ember_embedded_new (guint32 n_modules)
{
  EmberEmbedded *embedded = g_atomic_rc_box_new0 (EmberEmbedded);

  embedded->names = ember_names_new (n_modules);
  return embedded;
}

EmberEmbedded *
ember_embedded_ref (EmberEmbedded *embedded)
{
  return g_atomic_rc_box_acquire (embedded);
}

static void
embedded_clear (gpointer data)
{
  EmberEmbedded *embedded = data;

  for (guint32 i = 0; i < embedded->n_sources; i++)
    ember_source_unref (embedded->sources[i]);
  for (guint32 i = 0; i < embedded->n_code; i++) {
    g_free (embedded->code[i].bytes);
    g_free (embedded->code[i].notes);
  }
  g_free (embedded->sources);
  g_free (embedded->code);
  ember_names_unref (embedded->names);
}

void
ember_embedded_unref (EmberEmbedded *embedded)
{
  g_atomic_rc_box_release_full (embedded, embedded_clear);
}

void
ember_embedded_add_source (EmberEmbedded *embedded, EmberSource *source)
{
  embedded->sources =
      ember_table_reserve (embedded->sources, embedded->n_sources, 1, sizeof (gpointer));
  embedded->sources[embedded->n_sources++] = ember_source_ref (source);
}

void
ember_embedded_add_code (EmberEmbedded *embedded, const EmberCode *code, const EmberNames *names)
{
  EmberCode copy = *code;

  copy.bytes = g_memdup2 (code->bytes, code->size);
  copy.notes = g_memdup2 (code->notes, code->n_notes * sizeof *code->notes);
  if (names != embedded->names) {
    g_auto (EmberNamesCopier) copier = ember_names_start_copying (names, embedded->names);
    g_autofree guint32 *copied = g_new0 (guint32, names->n_frames); /* new ids plus one */

    for (EmberCodeNote *note = copy.notes; note < copy.notes + copy.n_notes; note++) {
      if (copied[note->chain] == 0)
        copied[note->chain] = ember_names_copy_frame (&copier, note->chain) + 1;
      note->chain = copied[note->chain] - 1;
      if (note->target != EMBER_NONE)
        note->target = ember_names_copy_function (&copier, note->target);
    }
  }
  ember_table_push (embedded->code, embedded->n_code, copy);
}

EmberSource *
ember_embedded_find_source (const EmberEmbedded *embedded, const char *path)
{
  for (guint32 i = 0; embedded != NULL && i < embedded->n_sources; i++)
    if (g_str_equal (embedded->sources[i]->path, path))
      return embedded->sources[i];
  return NULL;
}

const EmberCode *
ember_embedded_find_code (const EmberEmbedded *embedded, EmberModuleId module, guint64 offset)
{
  for (guint32 i = 0; embedded != NULL && i < embedded->n_code; i++) {
    const EmberCode *code = &embedded->code[i];

    if (code->module == module && offset - code->offset < code->size)
      return code;
  }
  return NULL;
}
