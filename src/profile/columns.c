#include "profile/columns.h"

#include <string.h>

gsize
ember_columns_reserve (EmberColumns columns, gsize capacity, gsize needed)
{
  capacity = MAX (needed, MAX (256, capacity * 2));
  for (guint i = 0; i < columns.n; i++)
    *columns.at[i].values = g_realloc_n (*columns.at[i].values, capacity, columns.at[i].width);
  return capacity;
}

typedef struct {
  const guint32 *group;
  const gint64 *time_ns;
} Keys;

static int
compare_rows (gconstpointer a, gconstpointer b, gpointer data)
{
  const Keys *keys = data;
  gsize row_a = *(const gsize *) a;
  gsize row_b = *(const gsize *) b;

  if (keys->group != NULL && keys->group[row_a] != keys->group[row_b])
    return keys->group[row_a] < keys->group[row_b] ? -1 : 1;
  if (keys->time_ns[row_a] != keys->time_ns[row_b])
    return keys->time_ns[row_a] < keys->time_ns[row_b] ? -1 : 1;
  return row_a < row_b ? -1 : row_a > row_b;
}

void
ember_columns_sort (EmberColumns columns, const guint32 *group, gsize len)
{
  Keys keys = { group, *columns.at[0].values };
  gsize in_order = 1;

  while (in_order < len && compare_rows (&(gsize){ in_order - 1 }, &in_order, &keys) < 0)
    in_order++;
  if (in_order >= len)
    return;

  g_autofree gsize *order = g_new (gsize, len);
  for (gsize row = 0; row < len; row++)
    order[row] = row;
  qsort_r (order, len, sizeof *order, compare_rows, &keys);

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
ember_columns_clear (EmberColumns columns)
{
  for (guint i = 0; i < columns.n; i++)
    g_clear_pointer (columns.at[i].values, g_free);
}
