#include "perf/order.h"

typedef struct {
  guint64 time_ns; /* the record's, kept here so that sorting does not chase pointers */
  EmberPerfRecord *record;
} Entry;

struct _EmberPerfOrder {
  GArray *entries;
};

static void
entry_clear (gpointer entry)
{
  g_free (((Entry *) entry)->record);
}

EmberPerfOrder *
ember_perf_order_new (void)
{
  EmberPerfOrder *order = g_new (EmberPerfOrder, 1);

  order->entries = g_array_new (FALSE, FALSE, sizeof (Entry));
  g_array_set_clear_func (order->entries, entry_clear);
  return order;
}

void
ember_perf_order_free (EmberPerfOrder *order)
{
  g_array_unref (order->entries);
  g_free (order);
}

void
ember_perf_order_add (EmberPerfOrder *order, EmberPerfRecord *record)
{
  Entry entry = { record->time_ns, record };

  g_array_append_val (order->entries, entry);
}

static int
compare_entries (gconstpointer a, gconstpointer b)
{
  guint64 time_a = ((const Entry *) a)->time_ns;
  guint64 time_b = ((const Entry *) b)->time_ns;

  return (time_a > time_b) - (time_a < time_b);
}

void
ember_perf_order_release (EmberPerfOrder *order, guint64 watermark_ns, EmberPerfRecordFunc func,
                          gpointer data)
{
  guint n = 0;

  g_array_sort (order->entries, compare_entries); /* stable */
  for (;
       n < order->entries->len && g_array_index (order->entries, Entry, n).time_ns <= watermark_ns;
       n++)
    func (g_array_index (order->entries, Entry, n).record, data);
  g_array_remove_range (order->entries, 0, n);
}
