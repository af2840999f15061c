#include "export/protobuf.h"

#define BUFFER_SIZE 32768
#define GZIP_LEVEL 3

enum {
  WIRE_VARINT = 0,
  WIRE_BYTES = 2
};

void
ember_proto_add_varint (GString *message, guint64 value)
{
  for (; value >= 0x80; value >>= 7)
    g_string_append_c (message, (char) (value | 0x80));
  g_string_append_c (message, (char) value);
}

void
ember_proto_add_number (GString *message, guint field, guint64 value)
{
  if (value == 0)
    return;
  ember_proto_add_varint (message, field << 3 | WIRE_VARINT);
  ember_proto_add_varint (message, value);
}

void
ember_proto_add_bytes (GString *message, guint field, const char *bytes, gsize size)
{
  ember_proto_add_varint (message, field << 3 | WIRE_BYTES);
  ember_proto_add_varint (message, size);
  g_string_append_len (message, bytes, (gssize) size);
}

void
ember_proto_add_message (GString *message, guint field, GString *inner)
{
  ember_proto_add_bytes (message, field, inner->str, inner->len);
  g_string_truncate (inner, 0);
}

void
ember_proto_stream_init (EmberProtoStream *stream, FILE *out)
{
  GZlibCompressor *gzip = g_zlib_compressor_new (G_ZLIB_COMPRESSOR_FORMAT_GZIP, GZIP_LEVEL);

  *stream = (EmberProtoStream){ g_string_new (NULL), G_CONVERTER (gzip), out };
}

static void
compress_fields (EmberProtoStream *stream, gboolean is_end)
{
  const GString *fields = stream->fields;
  GConverterResult result = G_CONVERTER_CONVERTED;
  char buffer[BUFFER_SIZE];

  for (gsize at = 0; result == G_CONVERTER_CONVERTED && (is_end || at < fields->len);) {
    gsize n_read = 0, n_written = 0;

    /* With input, or its end, and room for output, deflating cannot fail. */
    result = g_converter_convert (
        stream->gzip, fields->str + at, fields->len - at, buffer, sizeof buffer,
        is_end ? G_CONVERTER_INPUT_AT_END : G_CONVERTER_NO_FLAGS, &n_read, &n_written, NULL);
    fwrite (buffer, 1, n_written, stream->out);
    at += n_read;
  }
  g_string_truncate (stream->fields, 0);
}

void
ember_proto_stream_drain (EmberProtoStream *stream)
{
  if (stream->fields->len >= BUFFER_SIZE)
    compress_fields (stream, FALSE);
}

void
ember_proto_stream_finish (EmberProtoStream *stream)
{
  compress_fields (stream, TRUE);
  g_string_free (stream->fields, TRUE);
  g_object_unref (stream->gzip);
}
