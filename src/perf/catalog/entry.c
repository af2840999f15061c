#include "perf/catalog/entry.h"

#include <string.h>

#define MAX_NAME_BYTES 127

static void
free_entry (gpointer data)
{
  EmberEventEntry *entry = data;

  g_free (entry->name);
  g_free (entry->alias);
  g_free (entry->description);
  g_free (entry);
}

GPtrArray *
ember_event_entries_new (void)
{
  return g_ptr_array_new_with_free_func (free_entry);
}

EmberEventEntry *
ember_event_entries_add (GPtrArray *entries, EmberEventKind kind, char *name, char *description)
{
  EmberEventEntry *entry = g_new0 (EmberEventEntry, 1);

  entry->kind = kind;
  entry->name = name;
  entry->description = description;
  g_ptr_array_add (entries, entry);
  return entry;
}

static int
fold (char c)
{
  return c == '_' ? '-' : c == '.' ? ':' : g_ascii_tolower (c);
}

gsize
ember_count_edits (const char *typed, const char *name)
{
  const char *a = typed, *b = name;
  gsize n_a = strlen (a), n_b = strlen (b);
  gsize rows[3][MAX_NAME_BYTES + 1];

  if (n_b > MAX_NAME_BYTES)
    return G_MAXSIZE;
  for (gsize j = 0; j <= n_b; j++)
    rows[0][j] = j;
  for (gsize i = 1; i <= n_a; i++) {
    gsize *row = rows[i % 3];
    const gsize *above = rows[(i - 1) % 3];

    row[0] = i;
    for (gsize j = 1; j <= n_b; j++) {
      row[j] = MIN (above[j], row[j - 1]) + 1;
      row[j] = MIN (row[j], above[j - 1] + (fold (a[i - 1]) != fold (b[j - 1])));
      if (i > 1 && j > 1 && fold (a[i - 1]) == fold (b[j - 2]) &&
          fold (a[i - 2]) == fold (b[j - 1]))
        row[j] = MIN (row[j], rows[(i - 2) % 3][j - 2] + 1);
    }
  }
  return rows[n_a % 3][n_b];
}

const char *
ember_event_entries_suggest (const GPtrArray *entries, const char *text)
{
  gsize length = strlen (text);
  gsize least = MIN (length / 3, 4) + 1;
  const char *best = NULL;

  for (guint i = 0; length <= MAX_NAME_BYTES && i < entries->len; i++) {
    const EmberEventEntry *entry = entries->pdata[i];
    const char *names[] = { entry->name, entry->alias };

    for (gsize n = 0; n < G_N_ELEMENTS (names) && names[n] != NULL; n++) {
      /* A tracepoint without its group is as good as right. */
      const char *colon = strchr (names[n], ':');
      gsize distance =
          colon != NULL && strcmp (colon + 1, text) == 0 ? 0 : ember_count_edits (text, names[n]);

      if (distance < least) {
        least = distance;
        best = names[n];
      }
    }
  }
  return best;
}
