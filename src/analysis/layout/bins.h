/* The sorts of lane on the timeline, and the equal parts of a range in which they are measured. */
#pragma once

#include "analysis/layout/groups.h"
#include "analysis/layout/states.h"

typedef enum {
  EMBER_LANE_ALL_CPUS,
  EMBER_LANE_CPU,    /* id: an index into the profile's cpus */
  EMBER_LANE_GROUP,  /* id: an index into the groups */
  EMBER_LANE_THREAD, /* id: an EmberThreadId */
  EMBER_LANE_MARKS,  /* id: an index into the rows of marks */
  EMBER_LANE_TRACK,  /* id: an index into the plots of tracks */
  EMBER_LANE_RATE,   /* id: an index into the plots of events */

  /* These only fold others. */
  EMBER_LANE_MORE_THREADS, /* the lesser threads of the group id */
  EMBER_LANE_MORE_GROUPS,
  EMBER_LANE_MORE_MARKS,
  EMBER_LANE_MORE_PLOTS,
  EMBER_LANE_SECTION, /* id: an EmberSection */
} EmberLaneKind;

/* The channels of a CPU's lane: the colours, then those again for threads that are filtered out.
 * Those of a thread's lane are the EmberThreadStates; a group's has only the first two. */
#define EMBER_N_CHANNELS (2 * EMBER_N_COLORS)

typedef struct {
  gint64 time_ns[EMBER_N_CHANNELS];
  EmberThreadId owner; /* on one CPU: who ran longest of the last few there; else EMBER_NONE */
} EmberBin;

/* Where bin @index of @n_bins starts; with @index = @n_bins, where the last ends. */
static inline gint64
ember_bin_get_edge (gint64 from_ns, gint64 to_ns, guint index, guint n_bins)
{
  gint64 span_ns = to_ns - from_ns;

  return from_ns + span_ns / n_bins * index + span_ns % n_bins * index / n_bins;
}

/* The first of the @n ascending times, @stride apart, that is later than @time_ns; or @n. It is
 * known to be @low or beyond, and is found the sooner the nearer it is. */
static inline gsize
ember_times_find_after (const gint64 *times_ns, gsize stride, gsize low, gsize n, gint64 time_ns)
{
  gsize high = low;

  for (gsize leap = 1; high < n && times_ns[high * stride] <= time_ns; leap *= 2) {
    low = high + 1;
    high = MIN (n, high + leap);
  }
  while (low < high) {
    gsize middle = low + (high - low) / 2;

    if (times_ns[middle * stride] <= time_ns)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

/* By EmberCpu, EMBER_NO_CPU included: its index in the profile's cpus, or EMBER_NONE. */
guint32 *ember_profile_index_cpus (const EmberProfile *profile);
