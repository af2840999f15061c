/* The bytes of a file or a pipe, buffered, and decompressed if they are gzip or zstd.
 *
 * A failure (of the disk, of the compressed data, a limit or a cancellation) looks like the end of
 * the input, and is kept for ember_input_check(). So a reader only has to cope with an early end.
 * One thread uses an input at a time. */
#pragma once

#include <gio/gio.h>

#include "import/mapping.h"

typedef struct {
  const guint8 *next; /* what is buffered and not yet taken; for the inline functions */
  const guint8 *end;
} EmberInput;

/* "-" is standard input. Messages give the cause, but not the file. */
EmberInput *ember_input_new (const char *path, GCancellable *cancellable, GError **error);
EmberInput *ember_input_new_for_bytes (GBytes *bytes, GCancellable *cancellable);
void ember_input_free (EmberInput *input);

/* Buffers @size bytes if there are as many, and returns how many are buffered. */
gsize ember_input_fill (EmberInput *input, gsize size);

/* The next bytes, which stay where they are. @available gets their number: less than @size only at
 * the end, and often more. They have no alignment, and last until the next call on @input. */
static inline const guint8 *
ember_input_peek (EmberInput *input, gsize size, gsize *available)
{
  *available = (gsize) (input->end - input->next);
  if (G_UNLIKELY (*available < size))
    *available = ember_input_fill (input, size);
  return input->next;
}

/* Likewise, but moves past exactly @size bytes. With fewer left it returns NULL and takes none. */
static inline const guint8 *
ember_input_take (EmberInput *input, gsize size)
{
  gsize available;
  const guint8 *bytes = ember_input_peek (input, size, &available);

  if (G_UNLIKELY (available < size))
    return NULL;
  input->next += size;
  return bytes;
}

/* Of any size. FALSE if the end came first. */
gboolean ember_input_skip (EmberInput *input, guint64 size);

/* Of the next byte, counted after decompression. */
guint64 ember_input_get_offset (const EmberInput *input);

/* Counts @bytes that a reader has decompressed itself. FALSE, and the input fails, past the limits
 * on expansion or memory. */
gboolean ember_input_expand (EmberInput *input, guint64 bytes);
/* Likewise for @bytes that it has got by ember_input_read_at(), of which it may keep some. */
gboolean ember_input_watch (EmberInput *input, guint64 bytes);
/* Likewise for one more use of a @text that the file holds once. Returns it, or "" past them. */
const char *ember_input_repeat (EmberInput *input, const char *text);

/* Makes the input fail for @cause, from profile/limits.h. */
void ember_input_refuse (EmberInput *input, const char *cause);

/* FALSE if the input has failed. */
gboolean ember_input_check (const EmberInput *input, GError **error);

/* Once the end is reached: whether compressed data stopped before its own end. All that could be
 * decompressed has been delivered. */
gboolean ember_input_was_cut (const EmberInput *input);
/* Likewise, whether something else followed the compressed data. */
gboolean ember_input_has_stray_end (const EmberInput *input);

/* Random access. A plain regular file has it from the start. */

gboolean ember_input_is_seekable (const EmberInput *input);
/* Gives it to any other input, of which nothing may have been taken yet, by copying all of it to a
 * temporary file without a name. That costs time and space: stream where the format allows. */
gboolean ember_input_make_seekable (EmberInput *input, GError **error);
guint64 ember_input_get_size (const EmberInput *input);
/* Past the end is the end. */
void ember_input_seek (EmberInput *input, guint64 offset);
/* Copies exactly @size bytes or returns FALSE, and disturbs neither the offset nor the buffer. */
gboolean ember_input_read_at (EmberInput *input, guint64 offset, gpointer buffer, gsize size);
/* All of it in memory, for as long as @input lasts; or NULL if it must be read. */
const EmberFileMapping *ember_input_map (EmberInput *input);

/* Makes what is left of @input come through @convert, as decompression does. It takes from @source
 * and returns how many of @size bytes it wrote: 0 at the end, or when it sets @error. */
typedef gsize (*EmberConvert) (gpointer state, EmberInput *source, guint8 *buffer, gsize size,
                               GError **error);
void ember_input_push_converter (EmberInput *input, EmberConvert convert, gpointer state,
                                 GDestroyNotify free_state);
/* For a converter to call on its source. */
void ember_input_note_cut (EmberInput *source);
void ember_input_note_stray_end (EmberInput *source);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (EmberInput, ember_input_free)
