/* Samples dealt out to the lanes of their CPU, thread and group, so that what a lane has in a bin
 * is found without visiting them all. Never changes, and any thread may read it. */
#pragma once

#include "analysis/layout/bins.h"
#include "analysis/samples.h"

typedef struct _EmberTally EmberTally;

/* Of the samples that pass @query, which has no range; waits are left out. With @tree and
 * @on_stack, which holds a flag for each of its nodes, only of those that end at a flagged one.
 * @profile must outlive the result. */
EmberTally *ember_tally_new (const EmberProfile *profile, const EmberGroups *groups,
                             const EmberQuery *query, const EmberCallTree *tree,
                             const guint8 *on_stack);
EmberTally *ember_tally_ref (EmberTally *tally);
void ember_tally_unref (EmberTally *tally);

/* Fills @n_bins equal parts of a range, for a lane of CPUs or threads. */
void ember_tally_measure (const EmberTally *tally, EmberLaneKind kind, guint32 id, gint64 from_ns,
                          gint64 to_ns, EmberSum *sums, guint n_bins);
