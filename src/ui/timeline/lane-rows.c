#include "ui/timeline/lane-rows.h"

void
ember_lane_rows_clear (EmberLaneRows *rows)
{
  g_clear_pointer (&rows->lanes, g_array_unref);
  g_clear_pointer (&rows->tops, g_free);
}

void
ember_lane_rows_set (EmberLaneRows *rows, GArray *lanes)
{
  ember_lane_rows_clear (rows);
  rows->lanes = lanes;
  rows->tops = g_new0 (int, lanes->len + 1);
}

const EmberLane *
ember_lane_rows_get (const EmberLaneRows *rows, guint index)
{
  return index < rows->lanes->len ? &g_array_index (rows->lanes, EmberLane, index) : NULL;
}

int
ember_lane_rows_get_height (const EmberLaneRows *rows, guint index)
{
  EmberLaneKind kind = ember_lane_rows_get (rows, index)->kind;

  return kind == EMBER_LANE_TRACK || kind == EMBER_LANE_RATE ? rows->pitch * 4 / 3 : rows->pitch;
}

gboolean
ember_lane_rows_starts_part (const EmberLaneRows *rows, guint index)
{
  return index > 0 && index < rows->lanes->len &&
         ember_lane_rows_get (rows, index)->part != ember_lane_rows_get (rows, index - 1)->part;
}

int
ember_lane_rows_place (EmberLaneRows *rows, int pitch)
{
  rows->pitch = pitch;
  for (guint i = 0; i < rows->lanes->len; i++)
    rows->tops[i + 1] = rows->tops[i] + ember_lane_rows_get_height (rows, i) +
                        (ember_lane_rows_starts_part (rows, i + 1) ? 2 * EMBER_LANE_MARGIN : 0);
  return rows->tops[rows->lanes->len];
}

guint
ember_lane_rows_find_from (const EmberLaneRows *rows, double y)
{
  guint low = 0, high = rows->lanes->len;

  while (low < high) {
    guint middle = low + (high - low) / 2;

    if (rows->tops[middle] + ember_lane_rows_get_height (rows, middle) <= y)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

guint
ember_lane_rows_find_key (const EmberLaneRows *rows, guint64 key)
{
  for (guint i = 0; i < rows->lanes->len && key != 0; i++)
    if (ember_lane_rows_get (rows, i)->key == key)
      return i;
  return EMBER_NONE;
}

guint
ember_lane_rows_find_thread (const EmberLaneRows *rows, const EmberActivity *activity,
                             EmberThreadId thread)
{
  guint found = EMBER_NONE;

  for (guint i = 0; i < rows->lanes->len; i++) {
    const EmberLane *lane = ember_lane_rows_get (rows, i);

    if ((lane->kind == EMBER_LANE_THREAD && lane->id == thread) ||
        (lane->kind == EMBER_LANE_GROUP && lane->id == activity->groups->thread_group[thread]))
      found = i;
  }
  return found;
}
