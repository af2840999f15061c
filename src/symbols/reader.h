/* Reads little-endian numbers from untrusted bytes. Private to this module. */
#pragma once

#include <glib.h>
#include <string.h>

/* A read past the end gives 0 and sets failed, so a caller checks once after several. */
typedef struct {
  const guint8 *bytes;
  gsize size;
  guint64 at;
  gboolean failed;
} EmberReader;

/* @size is at most 8. */
static inline guint64
ember_reader_take (EmberReader *reader, gsize size)
{
  guint64 value = 0;

  if (reader->at > reader->size || size > reader->size - reader->at) {
    reader->failed = TRUE;
    return 0;
  }
  memcpy (&value, reader->bytes + reader->at, size);
  reader->at += size;
  return GUINT64_FROM_LE (value);
}

static inline guint64
ember_reader_take_at (EmberReader *reader, guint64 at, gsize size)
{
  reader->at = at;
  return ember_reader_take (reader, size);
}

static inline guint64
ember_reader_take_uleb (EmberReader *reader)
{
  guint64 value = 0;

  for (guint shift = 0; shift < 64; shift += 7) {
    guint64 byte = ember_reader_take (reader, 1);

    value |= (byte & 0x7f) << shift;
    if (byte < 0x80)
      return value;
  }
  reader->failed = TRUE;
  return 0;
}

/* The string at @at, or NULL if it does not end within the bytes. */
static inline const char *
ember_reader_get_string (const EmberReader *reader, guint64 at)
{
  if (at >= reader->size || memchr (reader->bytes + at, 0, reader->size - at) == NULL)
    return NULL;
  return (const char *) reader->bytes + at;
}

/* The low @bits of @value, as a signed number to be added with wrap-around. */
static inline guint64
ember_extend_sign (guint64 value, guint bits)
{
  guint64 sign = (guint64) 1 << (bits - 1);

  return ((value & (sign | (sign - 1))) ^ sign) - sign;
}
