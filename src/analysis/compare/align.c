#include "analysis/compare/align.h"

typedef struct {
  guint32 text; /* the same for lines that are the same; 0 for one that is not known */
  guint32 worth;
} Line;

static Line *
read_lines (EmberLineSpan span, GHashTable *texts)
{
  Line *lines = g_new0 (Line, (gsize) span.n_lines + 1);

  for (guint32 i = 0; i < span.n_lines; i++) {
    gsize length;
    const char *text = ember_source_get_line (span.source, span.first + i, &length);

    if (text == NULL)
      continue;

    g_autoptr (GString) bare = g_string_new (NULL);
    for (gsize at = 0; at < length; at++)
      if (!g_ascii_isspace (text[at]))
        g_string_append_c (bare, text[at]);
    if (!g_hash_table_contains (texts, bare->str))
      g_hash_table_insert (texts, g_strdup (bare->str),
                           GUINT_TO_POINTER (g_hash_table_size (texts) + 1));
    /* Braces and blank lines are everywhere, and must not outvote a statement. */
    lines[i] =
        (Line){ GPOINTER_TO_UINT (g_hash_table_lookup (texts, bare->str)), bare->len > 2 ? 8 : 1 };
  }
  return lines;
}

static gboolean
are_same (Line a, Line b)
{
  return a.text != 0 && a.text == b.text;
}

guint32 *
ember_align_lines (EmberLineSpan before, EmberLineSpan after)
{
  g_autoptr (GHashTable) texts = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autofree Line *old = read_lines (before, texts);
  g_autofree Line *new = read_lines (after, texts);
  gsize stride = (gsize) after.n_lines + 1;
  guint32 *numbers = g_new0 (guint32, (gsize) before.n_lines + 1);

  /* The worth of the best common subsequence from each pair of lines on. */
  g_autofree guint16 *best = g_new0 (guint16, ((gsize) before.n_lines + 1) * stride);
  for (guint32 i = before.n_lines; i-- > 0;) {
    for (guint32 j = after.n_lines; j-- > 0;) {
      guint16 *at = &best[i * stride + j];
      *at = are_same (old[i], new[j]) ? (guint16) (at[stride + 1] + old[i].worth)
                                      : MAX (at[stride], at[1]);
    }
  }

  guint32 gap_i = 0;
  guint32 gap_j = 0;
  for (guint32 i = 0, j = 0; i < before.n_lines && j < after.n_lines;) {
    if (are_same (old[i], new[j])) {
      guint32 n_edited = i - gap_i == j - gap_j ? i - gap_i : 0;

      for (guint32 back = 0; back <= n_edited; back++)
        numbers[i - back] = after.first + j - back;
      gap_i = ++i;
      gap_j = ++j;
    } else if (best[(i + 1) * stride + j] >= best[i * stride + j + 1]) {
      i++;
    } else {
      j++;
    }
  }
  return numbers;
}
