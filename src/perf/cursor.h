/* Reads untrusted bytes in order. Reading past the end gives zeros, and is remembered. */
#pragma once

#include <glib.h>
#include <string.h>

typedef struct {
  const guint8 *next;
  const guint8 *end;
  gboolean overrun;
} EmberCursor;

static inline EmberCursor
ember_cursor_of (gconstpointer bytes, gsize size)
{
  return (EmberCursor){ bytes, (const guint8 *) bytes + size, FALSE };
}

static inline gsize
ember_cursor_get_left (const EmberCursor *cursor)
{
  return (gsize) (cursor->end - cursor->next);
}

/* The next @n items where they lie, or NULL. */
static inline gconstpointer
ember_cursor_take (EmberCursor *cursor, guint64 n, gsize item_size)
{
  const guint8 *start = cursor->next;
  guint64 size;

  if (!g_uint64_checked_mul (&size, n, item_size) || size > ember_cursor_get_left (cursor)) {
    cursor->overrun = TRUE;
    return NULL;
  }
  cursor->next += size;
  return start;
}

static inline void
ember_cursor_take_into (EmberCursor *cursor, gpointer value, gsize size)
{
  gconstpointer bytes = ember_cursor_take (cursor, 1, size);

  if (bytes != NULL)
    memcpy (value, bytes, size);
}

static inline guint64
ember_cursor_take_u64 (EmberCursor *cursor)
{
  guint64 value = 0;

  ember_cursor_take_into (cursor, &value, sizeof value);
  return value;
}

static inline guint32
ember_cursor_take_u32 (EmberCursor *cursor)
{
  guint32 value = 0;

  ember_cursor_take_into (cursor, &value, sizeof value);
  return value;
}

/* Up to and including a NUL; "" if there is none. */
static inline const char *
ember_cursor_take_string (EmberCursor *cursor)
{
  const guint8 *start = cursor->next;
  const guint8 *nul = memchr (start, '\0', ember_cursor_get_left (cursor));

  if (nul == NULL) {
    cursor->overrun = TRUE;
    return "";
  }
  cursor->next = nul + 1;
  return (const char *) start;
}
