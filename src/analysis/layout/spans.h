/* The single things on a lane that can be pointed at or stepped through. */
#pragma once

#include "analysis/layout/lanes.h"

typedef enum {
  EMBER_SPAN_NONE,
  EMBER_SPAN_SLICE, /* on a CPU's lane */
  EMBER_SPAN_WAIT,  /* on a thread's */
  EMBER_SPAN_MARK,
} EmberSpanSort;

typedef struct {
  EmberSpanSort sort;
  guint32 row; /* of the profile's slices, waits or marks */
  gint64 start_ns;
  gint64 end_ns;
} EmberSpan;

/* The slice or wait that takes up most of a range, if one does; or the longest of the first marks
 * that touch it. */
EmberSpan ember_lane_find_span (const EmberLane *lane, const EmberActivity *activity,
                                gint64 from_ns, gint64 to_ns);

/* The first that starts after @time_ns, or the last that starts before. It passes over slices and
 * waits that are shorter than @least_ns, unless there are very many. */
EmberSpan ember_lane_step (const EmberLane *lane, const EmberActivity *activity, gint64 time_ns,
                           gboolean back, gint64 least_ns);

/* The recorded thread that ended a wait, or EMBER_NONE; also for any other span. */
EmberThreadId ember_span_get_waker (const EmberSpan *span, const EmberProfile *profile);

/* @query, narrowed to the time of @span; a moment leaves it as it is. For a wait, it also gets the
 * thread that ended it or else the one that waited, and a metric that shows waiting. */
EmberQuery *ember_span_follow (const EmberSpan *span, const EmberProfile *profile,
                               const EmberQuery *query);
