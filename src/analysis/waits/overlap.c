#include "analysis/waits/overlap.h"

#include <stdlib.h>

#include "analysis/rows.h"

static int
compare_times (const void *a, const void *b)
{
  return EMBER_COMPARE (*(const gint64 *) a, *(const gint64 *) b);
}

GArray *
ember_stretches_flatten (const EmberStretch *spans, gsize n)
{
  GArray *stretches = g_array_new (FALSE, FALSE, sizeof (EmberStretch));
  g_autofree gint64 *ends_ns = g_new (gint64, n + 1);
  gboolean sorted = TRUE;

  for (gsize i = 0; i < n; i++) {
    ends_ns[i] = spans[i].end_ns;
    sorted &= i == 0 || ends_ns[i - 1] <= ends_ns[i];
  }
  if (!sorted)
    qsort (ends_ns, n, sizeof *ends_ns, compare_times);

  gint64 now_ns = 0;
  for (gsize n_begun = 0, n_ended = 0; n_ended < n;) {
    gboolean begins = n_begun < n && spans[n_begun].start_ns <= ends_ns[n_ended];
    EmberStretch stretch = { now_ns, begins ? spans[n_begun].start_ns : ends_ns[n_ended],
                             n_begun - n_ended };

    if (stretch.n_waits > 0 && stretch.end_ns > stretch.start_ns)
      g_array_append_val (stretches, stretch);
    now_ns = stretch.end_ns;
    *(begins ? &n_begun : &n_ended) += 1;
  }
  return stretches;
}

void
ember_row_index_init (EmberRowIndex *index, const gint64 *time_ns, gsize n_rows,
                      const EmberThreadId *threads, const EmberCpu *cpus, guint32 n_keys)
{
  /* Counted two places on, so that filling leaves each key's start in its own place. */
  gsize *first = g_new0 (gsize, (gsize) n_keys + 2);
  gsize *rows = g_new (gsize, n_rows + 1);

  for (gsize row = 0; row < n_rows; row++)
    first[(gsize) (threads != NULL ? threads[row] : cpus[row]) + 2]++;
  for (gsize key = 2; key < (gsize) n_keys + 2; key++)
    first[key] += first[key - 1];
  for (gsize row = 0; row < n_rows; row++)
    rows[first[(gsize) (threads != NULL ? threads[row] : cpus[row]) + 1]++] = row;
  *index = (EmberRowIndex){ time_ns, first, rows };
}

void
ember_row_index_clear (EmberRowIndex *index)
{
  g_clear_pointer (&index->first, g_free);
  g_clear_pointer (&index->rows, g_free);
}

/* The first at or after @time_ns. */
static const gsize *
bisect (const EmberRowIndex *index, const gsize *low, const gsize *high, gint64 time_ns)
{
  while (low < high) {
    const gsize *middle = low + (high - low) / 2;
    if (index->time_ns[*middle] < time_ns)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

EmberRowRange
ember_row_index_find (const EmberRowIndex *index, guint32 key, const EmberStretch *stretch)
{
  const gsize *first = index->rows + index->first[key];
  const gsize *last = index->rows + index->first[key + 1];
  const gsize *within = bisect (index, first, last, stretch->start_ns);
  const gsize *end = within;

  while (end < last && index->time_ns[*end] < stretch->end_ns)
    end++;
  return (EmberRowRange){ within > first ? within - 1 : within, end };
}
