#include "ingest/address-space.h"

GArray *
ember_address_space_new (void)
{
  return g_array_new (FALSE, FALSE, sizeof (EmberMapping));
}

static EmberCodeRange *
range_at (const GArray *space, guint index)
{
  return &g_array_index (space, EmberMapping, index).range;
}

static guint
first_ending_after (const GArray *space, guint64 address)
{
  guint low = 0;
  guint high = space->len;

  while (low < high) {
    guint middle = low + (high - low) / 2;
    if (range_at (space, middle)->end <= address)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

void
ember_address_space_add (GArray *space, const EmberMapping *mapping)
{
  const EmberCodeRange *range = &mapping->range;
  EmberMapping pieces[3];
  guint n_pieces = 0;

  if (range->start >= range->end)
    return;

  guint first = first_ending_after (space, range->start);
  guint end = first;
  while (end < space->len && range_at (space, end)->start < range->end)
    end++;

  if (first < end && range_at (space, first)->start < range->start) {
    pieces[n_pieces] = g_array_index (space, EmberMapping, first);
    pieces[n_pieces++].range.end = range->start;
  }
  pieces[n_pieces++] = *mapping;
  if (first < end && range_at (space, end - 1)->end > range->end) {
    EmberMapping *rest = &pieces[n_pieces++];
    *rest = g_array_index (space, EmberMapping, end - 1);
    rest->range.file_offset += range->end - rest->range.start;
    rest->range.start = range->end;
  }

  g_array_remove_range (space, first, end - first);
  g_array_insert_vals (space, first, pieces, n_pieces);
}

const EmberMapping *
ember_address_space_find (const GArray *space, guint64 address)
{
  guint index = first_ending_after (space, address);

  if (index == space->len || range_at (space, index)->start > address)
    return NULL;
  const EmberMapping *mapping = &g_array_index (space, EmberMapping, index);
  return mapping->in_doubt ? NULL : mapping;
}

gboolean
ember_address_space_contradicts (const GArray *space, const EmberMapping *mapping)
{
  const EmberCodeRange *range = &mapping->range;

  for (guint i = first_ending_after (space, range->start);
       i < space->len && range_at (space, i)->start < range->end; i++) {
    const EmberMapping *known = &g_array_index (space, EmberMapping, i);

    if (known->in_doubt || known->image != mapping->image ||
        (known->image != NULL &&
         known->range.start - known->range.file_offset != range->start - range->file_offset))
      return TRUE;
  }
  return FALSE;
}
