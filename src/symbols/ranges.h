/* Address ranges that may nest and overlap, each with a number. Private to this module. */
#pragma once

#include "profile/ids.h"

typedef struct {
  guint64 start;
  guint64 end; /* not included */
  guint32 value;
  guint32 outer; /* the nearest earlier range that ends later, or EMBER_NONE */
} EmberRange;

/* All zeros is an empty set. Sorted by start, then longest first, then by value. */
typedef struct {
  EmberRange *items;
  guint32 len;
  guint32 capacity;
} EmberRanges;

/* Ignores an empty range. Sort before looking anything up. */
void ember_ranges_add (EmberRanges *ranges, guint64 start, guint64 end, guint32 value);
void ember_ranges_sort (EmberRanges *ranges);
void ember_ranges_clear (EmberRanges *ranges);

/* The last range that holds @address, which is the innermost; or NULL. */
const EmberRange *ember_ranges_find (const EmberRanges *ranges, guint64 address);
/* The one before @found that holds @address too, or NULL. */
const EmberRange *ember_ranges_find_next (const EmberRanges *ranges, guint64 address,
                                          const EmberRange *found);
/* The last range that starts at or before @address, wherever it ends; or NULL. */
const EmberRange *ember_ranges_find_before (const EmberRanges *ranges, guint64 address);
/* Where the first range after @address starts, or G_MAXUINT64. */
guint64 ember_ranges_find_start_after (const EmberRanges *ranges, guint64 address);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (EmberRanges, ember_ranges_clear)
