#include "profile/series.h"

#include <string.h>

#define MAX_COLUMNS (EMBER_MAX_WEIGHTS + 4)

/* Either table, seen as columns of bytes. The first column is the time. */
typedef struct {
  guint n;
  struct {
    gpointer *values;
    gsize width;
  } at[MAX_COLUMNS];
} Columns;

#define COLUMN(field)                      \
  {                                        \
    (gpointer *) &(field), sizeof *(field) \
  }

static Columns
series_columns (EmberSeries *series)
{
  Columns columns = { 4,
                      { COLUMN (series->time_ns), COLUMN (series->thread), COLUMN (series->cpu),
                        COLUMN (series->stack) } };

  for (guint i = 0; i < series->n_weights; i++) {
    columns.at[columns.n].values = (gpointer *) &series->weights[i];
    columns.at[columns.n++].width = sizeof (guint64);
  }
  return columns;
}

static Columns
slices_columns (EmberSlices *slices)
{
  return (Columns){ 5,
                    { COLUMN (slices->start_ns), COLUMN (slices->duration_ns),
                      COLUMN (slices->thread), COLUMN (slices->cpu), COLUMN (slices->end) } };
}

/* Returns the new capacity. */
static gsize
reserve (Columns columns, gsize capacity, gsize needed)
{
  capacity = MAX (needed, MAX (256, capacity * 2));
  for (guint i = 0; i < columns.n; i++)
    *columns.at[i].values = g_realloc_n (*columns.at[i].values, capacity, columns.at[i].width);
  return capacity;
}

gsize
ember_series_grow (EmberSeries *series, gsize n)
{
  if (series->len + n > series->capacity)
    series->capacity = reserve (series_columns (series), series->capacity, series->len + n);
  series->len += n;
  return series->len - n;
}

gsize
ember_slices_grow (EmberSlices *slices, gsize n)
{
  if (slices->len + n > slices->capacity)
    slices->capacity = reserve (slices_columns (slices), slices->capacity, slices->len + n);
  slices->len += n;
  return slices->len - n;
}

void
ember_series_append (EmberSeries *series, gint64 time_ns, EmberThreadId thread, EmberCpu cpu,
                     EmberStackId stack, const guint64 *weights)
{
  gsize row = ember_series_grow (series, 1);

  series->time_ns[row] = time_ns;
  series->thread[row] = thread;
  series->cpu[row] = cpu;
  series->stack[row] = stack;
  for (guint i = 0; i < series->n_weights; i++)
    series->weights[i][row] = weights[i];
}

void
ember_slices_append (EmberSlices *slices, gint64 start_ns, gint64 duration_ns, EmberThreadId thread,
                     EmberCpu cpu, EmberSliceEnd end)
{
  gsize row = ember_slices_grow (slices, 1);

  slices->start_ns[row] = start_ns;
  slices->duration_ns[row] = duration_ns;
  slices->thread[row] = thread;
  slices->cpu[row] = cpu;
  slices->end[row] = (guint8) end;
}

gsize
ember_series_find (const EmberSeries *series, gint64 time_ns)
{
  gsize low = 0;
  gsize high = series->len;

  while (low < high) {
    gsize middle = low + (high - low) / 2;
    if (series->time_ns[middle] < time_ns)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

static int
compare_rows (gconstpointer a, gconstpointer b, gpointer data)
{
  const gint64 *time_ns = data;
  gsize row_a = *(const gsize *) a;
  gsize row_b = *(const gsize *) b;

  if (time_ns[row_a] != time_ns[row_b])
    return time_ns[row_a] < time_ns[row_b] ? -1 : 1;
  return row_a < row_b ? -1 : row_a > row_b;
}

static void
sort (Columns columns, gsize len)
{
  gint64 *time_ns = *columns.at[0].values;
  gsize in_order = 1;

  while (in_order < len && time_ns[in_order - 1] <= time_ns[in_order])
    in_order++;
  if (in_order >= len)
    return;

  g_autofree gsize *order = g_new (gsize, len);
  for (gsize row = 0; row < len; row++)
    order[row] = row;
  qsort_r (order, len, sizeof *order, compare_rows, time_ns);

  g_autofree guint8 *sorted = g_malloc_n (len, sizeof (guint64));
  for (guint i = 0; i < columns.n; i++) {
    guint8 *values = *columns.at[i].values;
    gsize width = columns.at[i].width;
    for (gsize row = 0; row < len; row++)
      memcpy (sorted + row * width, values + order[row] * width, width);
    memcpy (values, sorted, len * width);
  }
}

void
ember_series_sort (EmberSeries *series)
{
  sort (series_columns (series), series->len);
}

void
ember_slices_sort (EmberSlices *slices)
{
  sort (slices_columns (slices), slices->len);
}

static void
clear (Columns columns)
{
  for (guint i = 0; i < columns.n; i++)
    g_clear_pointer (columns.at[i].values, g_free);
}

void
ember_series_clear (EmberSeries *series)
{
  clear (series_columns (series));
  series->len = series->capacity = 0;
}

void
ember_slices_clear (EmberSlices *slices)
{
  clear (slices_columns (slices));
  slices->len = slices->capacity = 0;
}
