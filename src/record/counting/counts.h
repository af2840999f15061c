/* What was counted over a span of time, in all and by thread or CPU. */
#pragma once

#include "profile/profile.h"

typedef struct {
  /* With counts by thread; else 0 and NULL. The name is untrusted. */
  gint32 pid;
  gint32 tid;
  char *thread;
  guint n_merged;   /* other threads whose counts could not be told from this one's */
  gboolean escaped; /* it ended, or went out of reach, before it could be counted */
  int cpu;          /* with counts by CPU; else -1 */
  /* By event. One that is not counted here, as on another type of core, has no name. */
  EmberTotal *totals;
} EmberCountRow;

typedef struct {
  gint64 start_ns;
  gint64 end_ns;
  guint n_events;
  EmberTotal *totals; /* by event */
  GArray *rows;       /* of EmberCountRow: threads as they were met, and within them CPUs */
} EmberCounts;

EmberCounts *ember_counts_new (guint n_events);
void ember_counts_free (EmberCounts *counts);

/* Grows the rows to reach @index. */
EmberCountRow *ember_counts_get_row (EmberCounts *counts, guint index);

/* Adds @total to a row's event, and to the whole. */
void ember_counts_add (EmberCounts *counts, guint row, guint event, const EmberTotal *total);

/* Takes away @earlier, whose rows are the first of those in @counts. */
void ember_counts_subtract (EmberCounts *counts, const EmberCounts *earlier);
EmberCounts *ember_counts_copy (const EmberCounts *counts);

gboolean ember_count_row_has_run (const EmberCountRow *row, guint n_events);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (EmberCounts, ember_counts_free)
