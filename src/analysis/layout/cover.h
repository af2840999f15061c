/* Spans that follow one another, as the slices of one CPU or the waits of one thread do, indexed so
 * that the time they spend between any two moments is found without visiting them all. Private to
 * the layouts. */
#pragma once

#include "analysis/layout/bins.h"

typedef enum {
  EMBER_COVER_COLORS, /* slices, whose channel goes by their thread */
  EMBER_COVER_RUNS,   /* slices, whose channel goes by their CPU */
  EMBER_COVER_STATES, /* likewise, and how each ended tells of the time until the next */
  EMBER_COVER_WAITS,  /* waits, each with a channel of its own */
} EmberCoverSort;

#define EMBER_NO_CHANNEL G_MAXUINT8 /* for a wait that is to be left out */

typedef struct {
  guint32 *rows; /* of the slices or waits, in order of time */
  guint32 len;
  gint64 *checkpoints; /* every so many rows: the start, then each channel's sum before it */
} EmberCover;

/* Never changes, and any thread may read it. It borrows the profile and the slices. */
typedef struct {
  EmberCoverSort sort;
  const EmberProfile *profile;
  const EmberSlices *slices; /* NULL for waits */
  guint8 *channels;          /* by EmberThreadId, EmberCpu or row */
  gsize n_covers;

  /* Made by ember_covers_new(). */
  EmberCover *covers;
  const gint64 *start_ns;
  const gint64 *duration_ns;
  guint n_channels;
  guint shift; /* of the rows from one checkpoint to the next: more where one is large */
  guint32 *rows;
} EmberCovers;

/* Takes the channels of @plan. A row goes to the cover whose number is the sum of its entries in
 * @by_thread and @by_cpu, and to none if either is EMBER_NONE. Without the first table the thread
 * itself counts, and without the second, 0. */
EmberCovers *ember_covers_new (const EmberCovers *plan, const guint32 *by_thread,
                               const guint32 *by_cpu);
EmberCovers *ember_covers_ref (EmberCovers *covers);
void ember_covers_unref (EmberCovers *covers);

/* Adds to each bin the time between its edges. There is one more edge than there are bins. Where
 * many spans lie within @slack_ns, their time may count as if spread evenly over that. */
void ember_covers_measure (const EmberCovers *covers, gsize cover, const gint64 *edges_ns,
                           gint64 slack_ns, EmberBin *bins, guint n_bins);

/* How many spans of @cover start by @time_ns. */
guint32 ember_covers_count_by (const EmberCovers *covers, gsize cover, gint64 time_ns);
