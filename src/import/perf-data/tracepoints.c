#include "import/perf-data/tracepoints.h"

#define MAGIC "\x17\x08\x44tracing"

static void
tracepoint_free (gpointer data)
{
  EmberTracepoint *tracepoint = data;

  g_free (tracepoint->name);
  g_free (tracepoint->format);
  g_free (tracepoint);
}

GHashTable *
ember_tracepoints_new (void)
{
  return g_hash_table_new_full (g_int64_hash, g_int64_equal, NULL, tracepoint_free);
}

void
ember_tracepoints_add (GHashTable *tracepoints, guint64 id, const char *name, const char *format)
{
  EmberTracepoint *tracepoint = g_new (EmberTracepoint, 1);

  *tracepoint = (EmberTracepoint){ id, g_strdup (name), g_strdup (format) };
  g_hash_table_replace (tracepoints, &tracepoint->id, tracepoint);
}

/* A copy of a file of tracefs, after its size. For g_free(), or NULL. */
static char *
take_file (EmberCursor *cursor)
{
  guint64 size = ember_cursor_take_u64 (cursor);
  const char *bytes = ember_cursor_take (cursor, size, 1);

  return bytes != NULL ? g_strndup (bytes, size) : NULL;
}

/* Each begins "name: sched_switch\nID: 316\n". */
static void
take_formats (GHashTable *tracepoints, const char *system, EmberCursor *cursor)
{
  for (guint32 n = ember_cursor_take_u32 (cursor); n > 0 && !cursor->overrun; n--) {
    g_autofree char *format = take_file (cursor);
    const char *id = format != NULL ? strstr (format, "\nID: ") : NULL;

    if (id == NULL || !g_str_has_prefix (format, "name: "))
      continue;

    const char *own = format + strlen ("name: ");
    g_autofree char *name =
        g_strdup_printf ("%.200s:%.*s", system, (int) MIN (strcspn (own, "\n"), 200), own);
    ember_tracepoints_add (tracepoints, g_ascii_strtoull (id + strlen ("\nID: "), NULL, 10), name,
                           format);
  }
}

void
ember_tracepoints_take (GHashTable *tracepoints, EmberCursor *cursor)
{
  const char *magic = ember_cursor_take (cursor, strlen (MAGIC), 1);

  if (magic == NULL || memcmp (magic, MAGIC, strlen (MAGIC)) != 0) {
    cursor->overrun = TRUE;
    return;
  }
  ember_cursor_take_string (cursor); /* a version */
  ember_cursor_take (cursor, 6, 1);  /* the byte order, and the sizes of a long and of a page */

  /* "header_page" and "header_event", which describe ftrace's rings. */
  for (guint i = 0; i < 2; i++) {
    ember_cursor_take_string (cursor);
    g_free (take_file (cursor));
  }

  take_formats (tracepoints, "ftrace", cursor);
  for (guint32 n = ember_cursor_take_u32 (cursor); n > 0 && !cursor->overrun; n--)
    take_formats (tracepoints, ember_cursor_take_string (cursor), cursor);
}

/* "\tfield:char prev_comm[16];\toffset:8;\tsize:16;\tsigned:0;" */
EmberTraceField
ember_tracepoint_find_field (const EmberTracepoint *tracepoint, const char *name)
{
  g_autofree char *pattern =
      g_strdup_printf ("field:(?!__data_loc)[^;\n]{0,99} "
                       "%s(?:\\[\\w*\\])?;\\s*offset:(\\d{1,4});\\s*size:(\\d{1,4});",
                       name);
  g_autoptr (GRegex) regex = g_regex_new (pattern, G_REGEX_RAW, 0, NULL);
  g_autoptr (GMatchInfo) match = NULL;

  if (tracepoint->format == NULL || !g_regex_match (regex, tracepoint->format, 0, &match))
    return (EmberTraceField){ 0, 0 };

  g_autofree char *offset = g_match_info_fetch (match, 1);
  g_autofree char *size = g_match_info_fetch (match, 2);
  return (EmberTraceField){ (guint) g_ascii_strtoull (offset, NULL, 10),
                            (guint) g_ascii_strtoull (size, NULL, 10) };
}
