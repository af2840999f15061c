/* One thread's calls in order of time, indexed so that finding one costs little however many
 * samples it has. Building visits every sample, so it belongs on a worker. Never changes, and any
 * thread may read it.
 *
 * A sample lasts until its thread's next, or for one period if that is late, and never beyond the
 * moment at which the thread left its CPU. The first after a switch also covers the time since.
 * A wait counts as one more sample, and has its true length. */
#pragma once

#include "analysis/call-tree.h"

typedef struct {
  EmberThreadId thread;
  guint64 weight;
  guint64 idle_weight; /* of that: waiting for a signal, or for another thread to end */
} EmberThreadWeight;

/* The EmberThreadWeights of the threads that have weight in @tree, heaviest first but for their
 * idle weight. */
GArray *ember_threads_rank (const EmberCallTree *tree);

typedef struct {
  gint64 start_ns;
  gint64 end_ns;
  gint64 covered_before_ns; /* by the earlier samples */
  guint64 weight_before;
  EmberNodeId node; /* where its stack ends */
  guint32 n_shared; /* the rows that it has in common with the sample before */
  guint32 wait;     /* its row of the waits, or EMBER_NONE for a sample of running */
  guint32 n_waits_before;
} EmberTimedSample;

#define EMBER_N_SEAM_LEVELS 6

typedef struct {
  EmberCallTree *tree; /* top-down */
  EmberThreadId thread;
  EmberTimedSample *samples; /* they do not overlap; one more follows, for its sums */
  gsize n_samples;
  guint32 first_depth; /* of the nodes in row 0, the outermost functions */
  guint32 n_rows;

  struct _EmberSeam *seams[EMBER_N_SEAM_LEVELS]; /* private */
} EmberThreadCalls;

/* Of the samples of @thread that pass the query of @tree. */
EmberThreadCalls *ember_thread_calls_new (const EmberCallTree *tree, EmberThreadId thread);
void ember_thread_calls_free (EmberThreadCalls *calls);

/* The first sample that ends after @time_ns, or n_samples. */
gsize ember_thread_calls_find (const EmberThreadCalls *calls, gint64 time_ns);
/* How many rows the stack of @sample has. */
guint32 ember_thread_calls_get_height (const EmberThreadCalls *calls, gsize sample);

/* Samples that follow one another, and have the same stack down to a row. Sampling cannot tell one
 * long call from many short ones. */
typedef struct {
  EmberNodeId node;
  guint32 row;
  gsize first;
  gsize end;
  gint64 start_ns;
  gint64 end_ns;
  guint64 weight;
} EmberCall;

/* The call in @row, which is less than the height of @sample, around that sample. A pause of
 * @pause_ns or longer ends it: with 1, any does. */
EmberCall ember_thread_calls_get (const EmberThreadCalls *calls, gsize sample, guint32 row,
                                  gint64 pause_ns);
/* The same but for its node, which is where the sample's stack ends. It takes no walk up that. */
EmberCall ember_thread_calls_measure (const EmberThreadCalls *calls, gsize sample, guint32 row,
                                      gint64 pause_ns);

/* The nearest sample from @sample on, or back, that reaches @row. Returns whether there is one. */
gboolean ember_thread_calls_seek (const EmberThreadCalls *calls, gsize *sample, guint32 row,
                                  gboolean back);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (EmberThreadCalls, ember_thread_calls_free)
