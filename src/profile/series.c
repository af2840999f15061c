#include "profile/series.h"

#include "profile/columns.h"

static EmberColumns
series_columns (EmberSeries *series)
{
  EmberColumns columns = { 4,
                           { EMBER_COLUMN (series->time_ns), EMBER_COLUMN (series->thread),
                             EMBER_COLUMN (series->cpu), EMBER_COLUMN (series->stack) } };

  if (series->holds_waits)
    columns =
        (EmberColumns){ 8,
                        { columns.at[0], columns.at[1], columns.at[2], columns.at[3],
                          EMBER_COLUMN (series->state), EMBER_COLUMN (series->wake),
                          EMBER_COLUMN (series->waker), EMBER_COLUMN (series->waker_stack) } };
  for (guint i = 0; i < series->n_weights; i++) {
    columns.at[columns.n].values = (gpointer *) &series->weights[i];
    columns.at[columns.n++].width = sizeof (guint64);
  }
  return columns;
}

static EmberColumns
slices_columns (EmberSlices *slices)
{
  return (EmberColumns){ 5,
                         { EMBER_COLUMN (slices->start_ns), EMBER_COLUMN (slices->duration_ns),
                           EMBER_COLUMN (slices->thread), EMBER_COLUMN (slices->cpu),
                           EMBER_COLUMN (slices->end) } };
}

gsize
ember_series_grow (EmberSeries *series, gsize n)
{
  if (series->len + n > series->capacity)
    series->capacity =
        ember_columns_reserve (series_columns (series), series->capacity, series->len + n);
  series->len += n;
  return series->len - n;
}

gsize
ember_slices_grow (EmberSlices *slices, gsize n)
{
  if (slices->len + n > slices->capacity)
    slices->capacity =
        ember_columns_reserve (slices_columns (slices), slices->capacity, slices->len + n);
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

static void
set_wait (EmberSeries *series, gsize row, const EmberWait *wait)
{
  series->time_ns[row] = wait->time_ns;
  series->weights[0][row] = (guint64) wait->duration_ns;
  series->thread[row] = wait->thread;
  series->cpu[row] = wait->cpu;
  series->stack[row] = wait->stack;
  series->state[row] = (guint8) wait->state;
  series->wake[row] = (guint8) wait->wake;
  series->waker[row] = wait->waker;
  series->waker_stack[row] = wait->waker_stack;
}

void
ember_series_append_wait (EmberSeries *series, const EmberWait *wait)
{
  set_wait (series, ember_series_grow (series, 1), wait);
}

EmberWait
ember_series_get_wait (const EmberSeries *series, gsize row)
{
  return (EmberWait){
    .time_ns = series->time_ns[row],
    .duration_ns = (gint64) series->weights[0][row],
    .thread = series->thread[row],
    .cpu = series->cpu[row],
    .stack = series->stack[row],
    .state = series->state[row],
    .wake = series->wake[row],
    .waker = series->waker[row],
    .waker_stack = series->waker_stack[row],
  };
}

void
ember_series_join_waits (EmberSeries *series, guint32 n_threads)
{
  g_autofree gsize *after_last = g_new0 (gsize, n_threads); /* its row + 1, by thread */
  gsize len = 0;

  for (gsize row = 0; row < series->len; row++) {
    EmberWait wait = ember_series_get_wait (series, row);
    gsize *place = &after_last[wait.thread];
    EmberWait before = *place > 0 ? ember_series_get_wait (series, *place - 1) : wait;

    if (*place > 0 && before.wake == EMBER_WAKE_NOT_YET && before.state == wait.state &&
        before.stack == wait.stack && before.time_ns + before.duration_ns == wait.time_ns) {
      wait.time_ns = before.time_ns;
      wait.duration_ns += before.duration_ns;
    } else {
      *place = ++len;
    }
    set_wait (series, *place - 1, &wait);
  }
  series->len = len;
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

void
ember_series_sort (EmberSeries *series)
{
  ember_columns_sort (series_columns (series), NULL, series->len);
}

void
ember_slices_sort (EmberSlices *slices)
{
  ember_columns_sort (slices_columns (slices), NULL, slices->len);
}

void
ember_series_clear (EmberSeries *series)
{
  ember_columns_clear (series_columns (series));
  series->len = series->capacity = 0;
}

void
ember_slices_clear (EmberSlices *slices)
{
  ember_columns_clear (slices_columns (slices));
  slices->len = slices->capacity = 0;
}
