/* Slices that follow one another, as those of one CPU or one thread do, indexed so that the time
 * they spend between any two moments is found without visiting them all. Private to the layouts. */
#pragma once

#include "analysis/layout/activity.h"

/* What the covers of one profile share. */
typedef struct {
  const EmberProfile *profile;
  const EmberSlices *slices;
  const guint8 *thread_channel; /* by EmberThreadId: where its time goes on a CPU's lane */
  const guint8 *cpu_passes;     /* by EmberCpu */
} EmberCoverSource;

typedef struct {
  guint32 *rows; /* of the slices, in order of time; borrowed */
  guint32 len;
  gboolean by_process; /* whether its channels are colours, or else EmberThreadStates */
  gint64 *checkpoints; /* every so many rows: the start, then each channel's sum before it */
} EmberCover;

/* @rows has room for the @n that will be appended. */
void ember_cover_init (EmberCover *track, guint32 *rows, guint32 n, gboolean by_process);
void ember_cover_append (EmberCover *track, const EmberCoverSource *source, guint32 row);
void ember_cover_clear (EmberCover *track);

/* Adds to each bin the time between its edges. There is one more edge than there are bins. */
void ember_cover_measure (const EmberCover *track, const EmberCoverSource *source,
                          const gint64 *edges_ns, EmberBin *bins, guint n_bins);
