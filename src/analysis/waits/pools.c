#include "analysis/waits/pools.h"

#include "analysis/rows.h"
#include "profile/pair-index.h"

#define MIN_THREADS 4

static char *
make_key (const EmberProfile *profile, const EmberWakerRow *row)
{
  return g_strdup_printf ("%u %u %u %u %s", row->function, row->kind, row->by, row->head,
                          profile->threads[row->who].name);
}

static int
compare_activities (gconstpointer a, gconstpointer b)
{
  return EMBER_COMPARE (((const EmberPastime *) b)->time_ns, ((const EmberPastime *) a)->time_ns);
}

static int
compare_rows (gconstpointer a, gconstpointer b)
{
  return EMBER_COMPARE (((const EmberWakerRow *) b)->time_ns, ((const EmberWakerRow *) a)->time_ns);
}

static guint
count_threads (const GPtrArray *members)
{
  g_autoptr (GHashTable) threads = g_hash_table_new (NULL, NULL);

  for (guint i = 0; i < members->len; i++)
    g_hash_table_add (threads, GUINT_TO_POINTER (((const EmberWakerRow *) members->pdata[i])->who));
  return g_hash_table_size (threads);
}

/* Into the first, leaving the others no time. */
static void
join (GPtrArray *members)
{
  EmberWakerRow *first = members->pdata[0];
  g_autoptr (GArray) activities = g_array_new (FALSE, FALSE, sizeof (EmberPastime));
  g_auto (EmberPairIndex) places = { 0 };
  guint64 time_ns = 0;

  for (guint i = 0; i < members->len; i++) {
    EmberWakerRow *row = members->pdata[i];

    for (const EmberPastime *own = row->activities; own < row->activities + row->n_activities;
         own++) {
      guint32 place = ember_pair_index_intern (
          &places, own->function, own->running ? EMBER_N_WAIT_KINDS : own->kind, activities->len);

      if (place == activities->len)
        g_array_append_vals (activities, own, 1);
      else
        g_array_index (activities, EmberPastime, place).time_ns += own->time_ns;
    }
    if (row->waker_function != first->waker_function)
      first->waker_function = EMBER_NONE;
    time_ns += row->time_ns;
    row->time_ns = 0;
  }
  g_array_sort (activities, compare_activities);
  first->time_ns = time_ns;
  first->n_activities = MIN (activities->len, EMBER_MAX_ACTIVITIES);
  for (guint i = 0; i < first->n_activities; i++)
    first->activities[i] = g_array_index (activities, EmberPastime, i);
}

void
ember_pool_wakers (const EmberProfile *profile, GArray *rows)
{
  g_autoptr (GHashTable) by_key = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr (GPtrArray) pools = g_ptr_array_new_with_free_func ((GDestroyNotify) g_ptr_array_unref);

  for (guint i = 0; i < rows->len; i++) {
    EmberWakerRow *row = &g_array_index (rows, EmberWakerRow, i);
    if (!ember_waker_row_has_thread (row))
      continue;

    g_autofree char *key = make_key (profile, row);
    GPtrArray *members = g_hash_table_lookup (by_key, key);
    if (members == NULL) {
      members = g_ptr_array_new ();
      g_ptr_array_add (pools, members);
      g_hash_table_insert (by_key, g_steal_pointer (&key), members);
    }
    g_ptr_array_add (members, row);
  }

  for (guint i = 0; i < pools->len; i++) {
    GPtrArray *members = pools->pdata[i];
    guint n_threads = count_threads (members);

    if (n_threads >= MIN_THREADS) {
      join (members);
      ((EmberWakerRow *) members->pdata[0])->n_pooled = n_threads;
    }
  }
  g_array_sort (rows, compare_rows);
  while (rows->len > 0 && g_array_index (rows, EmberWakerRow, rows->len - 1).time_ns == 0)
    g_array_set_size (rows, rows->len - 1);
}
