/* When one function was on the stack, lane by lane: in samples, in waits or in both, as the metric
 * has them. Building visits every one, so it belongs on a worker. Never changes, and any thread may
 * read it. */
#pragma once

#include "analysis/layout/activity.h"

typedef struct {
  EmberActivity *activity;
  EmberCallTree *tree; /* stripped */
  EmberFunctionId function;
  EmberTally *samples;
  EmberCovers *waits; /* private; or NULL */
} EmberOccurrences;

/* Of what passes the query of @tree but for its range. Both are of one profile and metric. */
EmberOccurrences *ember_occurrences_new (EmberActivity *activity, EmberCallTree *tree,
                                         EmberFunctionId function);
EmberOccurrences *ember_occurrences_ref (EmberOccurrences *occurrences);
void ember_occurrences_unref (EmberOccurrences *occurrences);

/* Whether building it anew from these would give the same. */
gboolean ember_occurrences_is_current (const EmberOccurrences *occurrences,
                                       const EmberActivity *activity, const EmberCallTree *tree,
                                       EmberFunctionId function);

/* The time that a lane's threads waited in the function, in each of @n_bins equal parts of a range.
 * Where very many threads did, neighbouring bins share theirs evenly. */
void ember_occurrences_measure_waits (const EmberOccurrences *occurrences, EmberLaneKind kind,
                                      guint32 id, gint64 from_ns, gint64 to_ns, gint64 *waited_ns,
                                      guint n_bins);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (EmberOccurrences, ember_occurrences_unref)
