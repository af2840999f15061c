/* When one function was on the stack, lane by lane. Building visits every sample, so it belongs on
 * a worker. Never changes, and any thread may read it. */
#pragma once

#include "analysis/layout/activity.h"

typedef struct {
  EmberActivity *activity;
  EmberFunctionId function;
  EmberMetricId metric;
  gint64 period_ns; /* what one sample usually stands for */
  gsize *lane_start;
  guint32 *rows;
} EmberOccurrences;

/* Counts the samples of @metric that pass the activity's query. */
EmberOccurrences *ember_occurrences_new (EmberActivity *activity, EmberMetricId metric,
                                         EmberFunctionId function);
EmberOccurrences *ember_occurrences_ref (EmberOccurrences *occurrences);
void ember_occurrences_unref (EmberOccurrences *occurrences);

/* The number of samples in each of @n_bins equal parts of a range. */
void ember_occurrences_count (const EmberOccurrences *occurrences, EmberLaneKind kind, guint32 id,
                              gint64 from_ns, gint64 to_ns, guint32 *counts, guint n_bins);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (EmberOccurrences, ember_occurrences_unref)
