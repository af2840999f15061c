/* What to look at: the one value behind every view, the command line's filters, and undo.
 *
 * A query never changes: each ember_query_with_*() returns a new one. It holds process and thread
 * ids, so it belongs to one profile; functions go by name, so it survives new symbols. A sample
 * passes when it passes every filter, and an empty set lets all pass. */
#pragma once

#include "analysis/transform.h"

/* What stands between the root of a call tree and its stacks. */
typedef enum {
  EMBER_GROUP_NOTHING,
  EMBER_GROUP_PROCESSES, /* a node per process name: a build's 300 compilers are one tower */
  EMBER_GROUP_THREADS,   /* those, and under each a node per thread */
} EmberGrouping;

typedef struct {
  guint32 *ids; /* ascending */
  guint32 len;
} EmberIdSet;

typedef struct {
  EmberMetricId metric;
  gint64 from_ns; /* inclusive; 0 for no limit */
  gint64 to_ns;   /* exclusive; G_MAXINT64 for no limit */
  EmberIdSet processes;
  EmberIdSet threads;
  EmberIdSet cpus;
  EmberTransform *transforms; /* in the order in which they apply */
  guint n_transforms;
  EmberGrouping grouping;
  gboolean inverted; /* leaves at the root */
} EmberQuery;

/* The default metric, everything, ungrouped, top-down. */
EmberQuery *ember_query_new (void);
EmberQuery *ember_query_ref (EmberQuery *query);
void ember_query_unref (EmberQuery *query);
gboolean ember_query_equal (const EmberQuery *a, const EmberQuery *b);
gboolean ember_query_has_range (const EmberQuery *query);
gboolean ember_query_transforms_equal (const EmberQuery *a, const EmberQuery *b);
/* Whether it has a focus or a drop. */
gboolean ember_query_filters_stacks (const EmberQuery *query);
/* The place of the last transform that equals @transform, or -1. */
int ember_query_find_transform (const EmberQuery *query, const EmberTransform *transform);
gboolean ember_id_set_contains (const EmberIdSet *set, guint32 id);
/* A flag for each id below @n_ids: whether @set has it. Free it with g_free(). */
guint8 *ember_id_set_to_flags (const EmberIdSet *set, guint32 n_ids);

EmberQuery *ember_query_with_metric (const EmberQuery *query, EmberMetricId metric);
EmberQuery *ember_query_with_range (const EmberQuery *query, gint64 from_ns, gint64 to_ns);
/* The ids may come in any order, and more than once. */
EmberQuery *ember_query_with_processes (const EmberQuery *query, const guint32 *ids, guint32 n);
EmberQuery *ember_query_with_threads (const EmberQuery *query, const guint32 *ids, guint32 n);
EmberQuery *ember_query_with_cpus (const EmberQuery *query, const guint32 *cpus, guint32 n);
EmberQuery *ember_query_with_grouping (const EmberQuery *query, EmberGrouping grouping);
EmberQuery *ember_query_with_inverted (const EmberQuery *query, gboolean inverted);
/* Adds a copy of @transform at the end, unless the last one is the same. */
EmberQuery *ember_query_with_transform (const EmberQuery *query, const EmberTransform *transform);
EmberQuery *ember_query_without_transform (const EmberQuery *query, guint place);
/* Replaces them all; @n may be 0. */
EmberQuery *ember_query_with_transforms (const EmberQuery *query, const EmberTransform *transforms,
                                         guint n);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (EmberQuery, ember_query_unref)
