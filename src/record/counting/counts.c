#include "record/counting/counts.h"

static void
clear_row (gpointer data)
{
  EmberCountRow *row = data;

  g_free (row->thread);
  g_free (row->totals);
}

EmberCounts *
ember_counts_new (guint n_events)
{
  EmberCounts *counts = g_new0 (EmberCounts, 1);

  counts->n_events = n_events;
  counts->totals = g_new0 (EmberTotal, n_events);
  counts->rows = g_array_new (FALSE, FALSE, sizeof (EmberCountRow));
  g_array_set_clear_func (counts->rows, clear_row);
  return counts;
}

void
ember_counts_free (EmberCounts *counts)
{
  g_array_unref (counts->rows);
  g_free (counts->totals);
  g_free (counts);
}

EmberCountRow *
ember_counts_get_row (EmberCounts *counts, guint index)
{
  while (counts->rows->len <= index) {
    EmberCountRow row = { .cpu = -1, .totals = g_new0 (EmberTotal, counts->n_events) };
    g_array_append_val (counts->rows, row);
  }
  return &g_array_index (counts->rows, EmberCountRow, index);
}

static void
add_total (EmberTotal *sum, const EmberTotal *part)
{
  sum->name = part->name;
  sum->raw += part->raw;
  sum->enabled_ns += part->enabled_ns;
  sum->running_ns += part->running_ns;
}

void
ember_counts_add (EmberCounts *counts, guint row, guint event, const EmberTotal *total)
{
  add_total (&ember_counts_get_row (counts, row)->totals[event], total);
  add_total (&counts->totals[event], total);
}

static void
subtract_totals (EmberTotal *totals, const EmberTotal *earlier, guint n_events)
{
  for (guint i = 0; i < n_events; i++) {
    totals[i].raw -= MIN (totals[i].raw, earlier[i].raw);
    totals[i].enabled_ns -= MIN (totals[i].enabled_ns, earlier[i].enabled_ns);
    totals[i].running_ns -= MIN (totals[i].running_ns, earlier[i].running_ns);
  }
}

void
ember_counts_subtract (EmberCounts *counts, const EmberCounts *earlier)
{
  counts->start_ns = earlier->end_ns;
  subtract_totals (counts->totals, earlier->totals, counts->n_events);
  for (guint i = 0; i < earlier->rows->len; i++) {
    const EmberCountRow *before = &g_array_index (earlier->rows, EmberCountRow, i);
    EmberCountRow *row = ember_counts_get_row (counts, i);

    subtract_totals (row->totals, before->totals, counts->n_events);
    row->escaped = row->escaped && !before->escaped;
  }
}

EmberCounts *
ember_counts_copy (const EmberCounts *counts)
{
  gsize totals_bytes = counts->n_events * sizeof (EmberTotal);
  EmberCounts *copy = g_memdup2 (counts, sizeof *counts);

  copy->totals = g_memdup2 (counts->totals, totals_bytes);
  copy->rows = g_array_copy (counts->rows);
  g_array_set_clear_func (copy->rows, clear_row);
  for (guint i = 0; i < copy->rows->len; i++) {
    EmberCountRow *row = &g_array_index (copy->rows, EmberCountRow, i);

    row->thread = g_strdup (row->thread);
    row->totals = g_memdup2 (row->totals, totals_bytes);
  }
  return copy;
}

gboolean
ember_count_row_has_run (const EmberCountRow *row, guint n_events)
{
  for (guint i = 0; i < n_events; i++)
    if (row->totals[i].enabled_ns > 0)
      return TRUE;
  return FALSE;
}
