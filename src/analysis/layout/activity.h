/* All that the timeline shows: who ran where and when, waits, events, plots and marks, indexed so
 * that measuring a lane costs what its bins cost, however much lies under them. Building visits
 * all of it, so it belongs on a worker. */
#pragma once

#include "analysis/layout/cover.h"
#include "analysis/layout/gaps.h"
#include "analysis/layout/plots.h"
#include "analysis/layout/tally.h"

/* Never changes, and any thread may read it. */
typedef struct {
  EmberProfile *profile;
  EmberWaitKinds *kinds; /* NULL without waits */
  EmberQuery *query;     /* only its metric, processes, threads and CPUs matter */
  EmberMeasure measure;  /* of that metric */
  EmberGroups *groups;
  gboolean estimated; /* running is known only from samples, because the profile has no slices */
  guint32 states;     /* a bit for each EmberThreadState that its lanes can show */
  EmberTally *events; /* of all samples of the metric, if that measures events; else NULL */
  GPtrArray *tracks;  /* EmberPlots */
  GPtrArray *rates;
  const GArray *mark_rows;
  const EmberCpuFacts *cpu_facts;
  const EmberGaps *gaps;

  /* Private to the layouts. */
  struct _EmberActivityBase *base;
  EmberCovers *cpus;
  EmberCovers *threads;
  const EmberCovers *waits; /* by thread, or NULL */
  EmberCovers *crowds;
  guint32 *crowd_of_thread; /* the first cover of its group, or EMBER_NONE */
} EmberActivity;

/* @kinds is of @profile, or NULL. @earlier (optional) is of the same recording: it keeps the
 * colours steady, and lends whichever of its indices still hold. */
EmberActivity *ember_activity_new (EmberProfile *profile, EmberWaitKinds *kinds, EmberQuery *query,
                                   const EmberActivity *earlier);
EmberActivity *ember_activity_ref (EmberActivity *activity);
void ember_activity_unref (EmberActivity *activity);

/* Whether building it anew from these would give the same. */
gboolean ember_activity_is_current (const EmberActivity *activity, const EmberProfile *profile,
                                    const EmberQuery *query);

/* A bin for each pixel, or fewer where a lane sums very many CPUs and each bin is dear. */
guint ember_activity_suggest_bins (const EmberActivity *activity, EmberLaneKind kind, guint32 id,
                                   guint n_pixels);

/* Fills @n_bins equal parts of a range, exactly. */
void ember_activity_measure (const EmberActivity *activity, EmberLaneKind kind, guint32 id,
                             gint64 from_ns, gint64 to_ns, EmberBin *bins, guint n_bins);

/* The same for drawing, and quicker: where many spans lie within a few bins, those share their time
 * evenly. */
void ember_activity_sketch (const EmberActivity *activity, EmberLaneKind kind, guint32 id,
                            gint64 from_ns, gint64 to_ns, EmberBin *bins, guint n_bins);

/* What a lane has of the metric in a range. Running time is that of the slices. */
guint64 ember_activity_weigh (const EmberActivity *activity, EmberLaneKind kind, guint32 id,
                              gint64 from_ns, gint64 to_ns);

/* The threads of a group's or a thread's lane; none for any other. The result may be @id. */
const EmberThreadId *ember_activity_get_threads (const EmberActivity *activity, EmberLaneKind kind,
                                                 const guint32 *id, guint32 *n);

/* The time that a bin of such a lane spent running, filtered out or not. */
gint64 ember_bin_get_busy (const EmberBin *bin, EmberLaneKind kind);

gboolean ember_query_passes_thread (const EmberQuery *query, const EmberProfile *profile,
                                    EmberThreadId thread);
gboolean ember_query_passes_cpu (const EmberQuery *query, EmberCpu cpu);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (EmberActivity, ember_activity_unref)
