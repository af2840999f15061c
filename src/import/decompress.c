#include "import/decompress.h"

#include <glib/gi18n.h>
#include <string.h>
#include <zstd.h>
#include <zstd_errors.h>

#include "profile/limits.h"

/* A pprof file is gzip already, and people compress it again. */
#define MAX_LAYERS 3
#define MAGIC_SIZE 4

/* One of the two decoders is set. */
typedef struct {
  GConverter *gzip;
  ZSTD_DCtx *zstd;
  gboolean in_member;
} Decoder;

static gboolean
is_gzip (const guint8 *head, gsize size)
{
  return size >= 3 && memcmp (head, "\x1f\x8b\x08", 3) == 0;
}

/* pzstd begins with a skippable frame. */
static gboolean
is_zstd (const guint8 *head, gsize size)
{
  return size >= MAGIC_SIZE && (memcmp (head, "\x28\xb5\x2f\xfd", MAGIC_SIZE) == 0 ||
                                (head[0] >> 4 == 5 && memcmp (head + 1, "\x2a\x4d\x18", 3) == 0));
}

static void
decoder_free (gpointer data)
{
  Decoder *decoder = data;

  g_clear_object (&decoder->gzip);
  ZSTD_freeDCtx (decoder->zstd);
  g_free (decoder);
}

static gboolean
begin_member (Decoder *decoder, EmberInput *source)
{
  gsize size;
  const guint8 *head = ember_input_peek (source, MAGIC_SIZE, &size);

  decoder->in_member = decoder->gzip != NULL ? is_gzip (head, size) : is_zstd (head, size);
  if (decoder->in_member && decoder->gzip != NULL)
    g_converter_reset (decoder->gzip);
  /* Tapes and some archivers pad with zeros. */
  if (!decoder->in_member && size > 0 && head[0] != 0)
    ember_input_note_stray_end (source);
  return decoder->in_member;
}

static gboolean
step_gzip (Decoder *decoder, ZSTD_inBuffer *in, ZSTD_outBuffer *out, GError **error)
{
  g_autoptr (GError) cause = NULL;
  GConverterResult result =
      g_converter_convert (decoder->gzip, in->src, in->size, out->dst, out->size,
                           G_CONVERTER_NO_FLAGS, &in->pos, &out->pos, &cause);

  decoder->in_member = result != G_CONVERTER_FINISHED;
  if (cause == NULL || g_error_matches (cause, G_IO_ERROR, G_IO_ERROR_PARTIAL_INPUT))
    return TRUE;
  g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_INVALID_DATA, _ ("Its gzip data is damaged"));
  return FALSE;
}

static gboolean
step_zstd (Decoder *decoder, ZSTD_inBuffer *in, ZSTD_outBuffer *out, GError **error)
{
  gsize result = ZSTD_decompressStream (decoder->zstd, out, in);

  decoder->in_member = result != 0;
  if (!ZSTD_isError (result))
    return TRUE;
  if (ZSTD_getErrorCode (result) == ZSTD_error_frameParameter_windowTooLarge)
    return ember_limit_fail (ember_limit_explain (EMBER_LIMIT_WINDOW), error);
  if (ZSTD_getErrorCode (result) == ZSTD_error_memory_allocation)
    return ember_limit_fail (_ ("there is no memory for its zstd window"), error);
  g_set_error (error, G_IO_ERROR, G_IO_ERROR_INVALID_DATA, _ ("Its zstd data is damaged: %s"),
               ZSTD_getErrorName (result));
  return FALSE;
}

static gsize
decode (gpointer state, EmberInput *source, guint8 *buffer, gsize size, GError **error)
{
  Decoder *decoder = state;
  ZSTD_outBuffer out = { buffer, size, 0 };

  while (out.pos == 0 && (decoder->in_member || begin_member (decoder, source))) {
    ZSTD_inBuffer in = { 0 };

    in.src = ember_input_peek (source, 1, &in.size);
    if (!(decoder->gzip != NULL ? step_gzip : step_zstd) (decoder, &in, &out, error))
      return 0;
    ember_input_take (source, in.pos);
    if (decoder->in_member && in.pos == 0 && out.pos == 0) {
      ember_input_note_cut (source);
      break;
    }
  }
  return out.pos;
}

void
ember_decompress (EmberInput *input)
{
  for (guint layer = 0; layer < MAX_LAYERS; layer++) {
    gsize size;
    const guint8 *head = ember_input_peek (input, MAGIC_SIZE, &size);

    if (!is_gzip (head, size) && !is_zstd (head, size))
      return;

    Decoder *decoder = g_new0 (Decoder, 1);
    if (is_gzip (head, size)) {
      decoder->gzip = G_CONVERTER (g_zlib_decompressor_new (G_ZLIB_COMPRESSOR_FORMAT_GZIP));
    } else {
      decoder->zstd = ZSTD_createDCtx ();
      ZSTD_DCtx_setParameter (decoder->zstd, ZSTD_d_windowLogMax, EMBER_MAX_WINDOW_LOG);
    }
    ember_input_push_converter (input, decode, decoder, decoder_free);
  }
}
