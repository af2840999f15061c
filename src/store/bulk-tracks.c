/* The points of tracks, and marks. */
#include <math.h>
#include <string.h>

#include "store/bulk.h"

#define POINT_COLUMNS(points)                                 \
  {                                                           \
    EMBER_ARRAY_COLUMN ("time_ns", (points)->time_ns, TRUE),  \
        EMBER_ARRAY_COLUMN ("track", (points)->track, FALSE), \
        EMBER_ARRAY_COLUMN ("value", (points)->value, FALSE), \
  }
#define MARK_COLUMNS(marks)                                              \
  {                                                                      \
    EMBER_ARRAY_COLUMN ("time_ns", (marks)->time_ns, TRUE),              \
        EMBER_ARRAY_COLUMN ("duration_ns", (marks)->duration_ns, FALSE), \
        EMBER_ARRAY_COLUMN ("kind", (marks)->kind, FALSE),               \
        EMBER_ARRAY_COLUMN ("process", (marks)->process, FALSE),         \
  }

#define POINT_BYTES 20
#define MARK_BYTES 32

gboolean
ember_bulk_save_tracks (EmberChunks *chunks, const EmberProfile *profile, GError **error)
{
  const EmberColumn points[] = POINT_COLUMNS (&profile->points);
  const EmberColumn marks[] = MARK_COLUMNS (&profile->marks);
  g_autoptr (GString) text = g_string_new (NULL);

  for (gsize i = 0; i < profile->marks.len; i++)
    g_string_append_c (g_string_append (text, profile->marks.message[i]), '\0');

  const EmberColumn bytes = EMBER_ARRAY_COLUMN ("byte", text->str, FALSE);
  return ember_chunks_append (chunks, "points", points, G_N_ELEMENTS (points), 0,
                              profile->points.len, error) &&
         ember_chunks_append (chunks, "marks", marks, G_N_ELEMENTS (marks), 0, profile->marks.len,
                              error) &&
         ember_chunks_append (chunks, "mark_text", &bytes, 1, 0, text->len, error);
}

static gboolean
load_points (EmberChunks *chunks, EmberProfile *profile, GError **error)
{
  EmberPoints *points = &profile->points;
  guint32 n;

  if (!ember_chunks_count (chunks, "points", POINT_BYTES, &n, error))
    return FALSE;
  ember_points_grow (points, n);

  const EmberColumn columns[] = POINT_COLUMNS (points);
  if (!ember_chunks_load (chunks, "points", columns, G_N_ELEMENTS (columns), n, error))
    return FALSE;
  for (gsize i = 0; i < n; i++)
    if ((guint64) points->time_ns[i] > EMBER_MAX_TIME_NS || points->track[i] >= profile->n_tracks ||
        isinf (points->value[i]))
      return ember_database_damaged ("points", error);
  return TRUE;
}

static gboolean
load_messages (EmberChunks *chunks, EmberMarks *marks, GError **error)
{
  guint32 size;

  if (!ember_chunks_count (chunks, "mark_text", 2, &size, error))
    return FALSE;

  g_autofree char *text = g_malloc0 ((gsize) size + 1);
  const EmberColumn bytes = EMBER_ARRAY_COLUMN ("byte", text, FALSE);
  if (!ember_chunks_load (chunks, "mark_text", &bytes, 1, size, error))
    return FALSE;

  for (gsize i = 0, at = 0; i < marks->len; i++, at += strlen (text + at) + 1) {
    if (at >= size)
      return ember_database_damaged ("mark_text", error);
    marks->message[i] = ember_marks_intern (marks, text + at);
  }
  return TRUE;
}

static gboolean
load_marks (EmberChunks *chunks, EmberProfile *profile, GError **error)
{
  EmberMarks *marks = &profile->marks;
  guint32 n;

  if (!ember_chunks_count (chunks, "marks", MARK_BYTES, &n, error))
    return FALSE;
  ember_marks_grow (marks, n);

  const EmberColumn columns[] = MARK_COLUMNS (marks);
  if (!ember_chunks_load (chunks, "marks", columns, G_N_ELEMENTS (columns), n, error))
    return FALSE;
  for (gsize i = 0; i < n; i++)
    if ((guint64) marks->time_ns[i] > EMBER_MAX_TIME_NS ||
        (guint64) marks->duration_ns[i] > (guint64) (EMBER_MAX_TIME_NS - marks->time_ns[i]) ||
        marks->kind[i] >= profile->n_mark_kinds ||
        (marks->process[i] != EMBER_NONE && marks->process[i] >= profile->n_processes))
      return ember_database_damaged ("marks", error);
  return load_messages (chunks, marks, error);
}

gboolean
ember_bulk_load_tracks (EmberChunks *chunks, EmberProfile *profile, GError **error)
{
  return load_points (chunks, profile, error) && load_marks (chunks, profile, error);
}
