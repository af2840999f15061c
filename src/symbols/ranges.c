#include "symbols/ranges.h"

#include <stdlib.h>

void
ember_ranges_add (EmberRanges *ranges, guint64 start, guint64 end, guint32 value)
{
  if (start >= end || ranges->len > G_MAXINT32 / 2)
    return;
  if (ranges->len == ranges->capacity) {
    ranges->capacity = MAX (16, ranges->capacity * 2);
    ranges->items = g_renew (EmberRange, ranges->items, ranges->capacity);
  }
  ranges->items[ranges->len++] = (EmberRange){ start, end, value, EMBER_NONE };
}

static int
compare_ranges (gconstpointer left, gconstpointer right)
{
  const EmberRange *a = left, *b = right;

  if (a->start != b->start)
    return a->start < b->start ? -1 : 1;
  if (a->end != b->end)
    return a->end > b->end ? -1 : 1;
  return (a->value > b->value) - (a->value < b->value);
}

void
ember_ranges_sort (EmberRanges *ranges)
{
  EmberRange *items = ranges->items;

  if (ranges->len > 1)
    qsort (items, ranges->len, sizeof *items, compare_ranges);
  for (guint32 i = 0; i < ranges->len; i++) {
    guint32 outer = i > 0 ? i - 1 : EMBER_NONE;

    while (outer != EMBER_NONE && items[outer].end <= items[i].end)
      outer = items[outer].outer;
    items[i].outer = outer;
  }
}

void
ember_ranges_clear (EmberRanges *ranges)
{
  g_free (ranges->items);
  *ranges = (EmberRanges){ 0 };
}

const EmberRange *
ember_ranges_find_before (const EmberRanges *ranges, guint64 address)
{
  guint32 low = 0, high = ranges->len;

  while (low < high) {
    guint32 middle = low + (high - low) / 2;

    if (ranges->items[middle].start <= address)
      low = middle + 1;
    else
      high = middle;
  }
  return low > 0 ? &ranges->items[low - 1] : NULL;
}

static const EmberRange *
walk_outwards (const EmberRanges *ranges, const EmberRange *range, guint64 address)
{
  while (range != NULL && range->end <= address)
    range = range->outer != EMBER_NONE ? &ranges->items[range->outer] : NULL;
  return range;
}

const EmberRange *
ember_ranges_find (const EmberRanges *ranges, guint64 address)
{
  return walk_outwards (ranges, ember_ranges_find_before (ranges, address), address);
}

const EmberRange *
ember_ranges_find_next (const EmberRanges *ranges, guint64 address, const EmberRange *found)
{
  return found == ranges->items ? NULL : walk_outwards (ranges, found - 1, address);
}

guint64
ember_ranges_find_start_after (const EmberRanges *ranges, guint64 address)
{
  const EmberRange *before = ember_ranges_find_before (ranges, address);
  gsize next = before != NULL ? (gsize) (before - ranges->items) + 1 : 0;

  return next < ranges->len ? ranges->items[next].start : G_MAXUINT64;
}
