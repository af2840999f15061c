#include "symbols/ranges.h"

#include <stdlib.h>

#define DIGIT_BITS 11
#define MIN_RANGES_FOR_RADIX 512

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

/* A radix sort, over just the bits in which the starts differ. */
static void
sort_by_start (EmberRanges *ranges)
{
  EmberRange *from = ranges->items, *to = NULL;
  guint64 differing = 0;
  gboolean sorted = TRUE;

  for (guint32 i = 1; i < ranges->len; i++) {
    differing |= from[i].start ^ from[0].start;
    sorted &= from[i].start >= from[i - 1].start;
  }
  if (sorted)
    return;

  to = g_new (EmberRange, ranges->len);
  while (differing != 0) {
    guint shift = (guint) __builtin_ctzll (differing);
    const guint64 mask = (1 << DIGIT_BITS) - 1;
    guint32 places[1 << DIGIT_BITS] = { 0 };

    for (guint32 i = 0; i < ranges->len; i++)
      places[from[i].start >> shift & mask]++;
    for (guint32 digit = 0, sum = 0; digit <= mask; digit++) {
      sum += places[digit];
      places[digit] = sum;
    }
    for (guint32 i = ranges->len; i-- > 0;)
      to[--places[from[i].start >> shift & mask]] = from[i];

    EmberRange *spare = from;
    from = to;
    to = spare;
    differing &= ~(mask << shift);
  }
  g_free (to);
  ranges->items = from;
  ranges->capacity = ranges->len;
}

static void
sort_many (EmberRanges *ranges)
{
  sort_by_start (ranges);
  for (guint32 first = 0, end = 1; first < ranges->len; first = end++) {
    while (end < ranges->len && ranges->items[end].start == ranges->items[first].start)
      end++;
    if (end - first > 1)
      qsort (ranges->items + first, end - first, sizeof (EmberRange), compare_ranges);
  }
}

void
ember_ranges_sort (EmberRanges *ranges)
{
  if (ranges->len >= MIN_RANGES_FOR_RADIX)
    sort_many (ranges);
  else if (ranges->len > 1)
    qsort (ranges->items, ranges->len, sizeof (EmberRange), compare_ranges);

  EmberRange *items = ranges->items;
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
