/* When one function was on the stack, lane by lane. Building visits every sample, so it belongs on
 * a worker. Never changes, and any thread may read it. */
#pragma once

#include "analysis/call-tree.h"
#include "analysis/layout/activity.h"

typedef struct {
  EmberActivity *activity;
  EmberCallTree *tree;
  EmberFunctionId function;
  gint64 period_ns; /* what one sample usually stands for */

  /* Private. Times lose their lowest bits where they would not fit in 32. */
  gsize *lane_start;
  guint32 *ticks;
  guint shift;
} EmberOccurrences;

/* Of the samples that pass the query of @tree but for its range. Both are of one profile. */
EmberOccurrences *ember_occurrences_new (EmberActivity *activity, EmberCallTree *tree,
                                         EmberFunctionId function);
EmberOccurrences *ember_occurrences_ref (EmberOccurrences *occurrences);
void ember_occurrences_unref (EmberOccurrences *occurrences);

/* Whether building it anew from these would give the same. */
gboolean ember_occurrences_is_current (const EmberOccurrences *occurrences,
                                       const EmberActivity *activity, const EmberCallTree *tree,
                                       EmberFunctionId function);

/* The number of samples in each of @n_bins equal parts of a range. */
void ember_occurrences_count (const EmberOccurrences *occurrences, EmberLaneKind kind, guint32 id,
                              gint64 from_ns, gint64 to_ns, guint32 *counts, guint n_bins);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (EmberOccurrences, ember_occurrences_unref)
