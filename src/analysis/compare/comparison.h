/* What changed between any two profiles.
 *
 * The two become one joint profile, in which functions, modules, processes and threads that are the
 * same have one id, even after a rebuild or a renaming. So a comparison's trees are ordinary call
 * trees that share their nodes, and every id in it is the joint profile's, tree->profile.
 *
 *   comparer = ember_comparer_new (before, after, "cpu", &error);
 *   joint_query = ember_comparer_join_query (comparer, EMBER_AFTER, query);
 *   comparison = ember_comparer_compare (comparer, joint_query, cancellable);
 *
 * The first and the last visit every sample, and belong on a worker. */
#pragma once

#include "analysis/compare/change.h"
#include "analysis/functions.h"

/* Keep it while the profiles and the metric stay the same. Any thread may use it. */
typedef struct _EmberComparer EmberComparer;

/* Both profiles are frozen and named. A NULL @metric is the default one of @after. Fails where a
 * side lacks the metric, or has it in another unit. */
EmberComparer *ember_comparer_new (EmberProfile *before, EmberProfile *after, const char *metric,
                                   GError **error);
EmberComparer *ember_comparer_ref (EmberComparer *comparer);
void ember_comparer_unref (EmberComparer *comparer);

EmberProfile *ember_comparer_get_profile (const EmberComparer *comparer, EmberSide side);
/* Each of its metrics bears the name and unit of the one compared. */
EmberProfile *ember_comparer_get_joint_profile (const EmberComparer *comparer);

/* The joint id of what has @id on @side. Processes are the same when their names are, and threads
 * when their names and processes are. */
EmberFunctionId ember_comparer_join_function (const EmberComparer *comparer, EmberSide side,
                                              EmberFunctionId id);
EmberProcessId ember_comparer_join_process (const EmberComparer *comparer, EmberSide side,
                                            EmberProcessId id);
EmberThreadId ember_comparer_join_thread (const EmberComparer *comparer, EmberSide side,
                                          EmberThreadId id);
/* The first function of @side that is the joint @function, or EMBER_NONE. */
EmberFunctionId ember_comparer_split_function (const EmberComparer *comparer, EmberSide side,
                                               EmberFunctionId function);

/* From a query on the profile of @side, one on the joint profile. A process or thread then stands
 * for all of its name, on both sides. */
EmberQuery *ember_comparer_join_query (const EmberComparer *comparer, EmberSide side,
                                       const EmberQuery *query);
/* The way back. It leaves out the processes and threads that @side does not have. */
EmberQuery *ember_comparer_split_query (const EmberComparer *comparer, EmberSide side,
                                        const EmberQuery *query);

typedef struct {
  EmberFunctionId function;
  EmberChange self;
  EmberChange total;
} EmberFunctionChange;

/* Never changes, and any thread may read it. */
typedef struct {
  EmberComparer *comparer;
  EmberUnit unit;
  EmberChange total; /* of all that passes the query */

  /* These three share their nodes. Each node of @both has the larger of the two sides' self costs,
   * so a flame graph of it has room for what vanished and for what appeared. Its weights are only
   * widths: take figures from ember_comparison_get_node_total(), and analyse only the sides. */
  EmberCallTree *sides[EMBER_N_SIDES];
  EmberCallTree *both;

  /* Those with weight on either side, the largest difference in self cost first. */
  EmberFunctionChange *functions;
  guint32 n_functions;

  GStrv caveats; /* translated sentences on what makes these figures less comparable; never NULL */
} EmberComparison;

/* @query is on the joint profile, and its metric is ignored. Returns NULL only when cancelled. */
EmberComparison *ember_comparer_compare (EmberComparer *comparer, const EmberQuery *query,
                                         GCancellable *cancellable);
EmberComparison *ember_comparison_ref (EmberComparison *comparison);
void ember_comparison_unref (EmberComparison *comparison);

/* These take constant time. */
EmberChange ember_comparison_get_node_total (const EmberComparison *comparison, EmberNodeId node);
EmberChange ember_comparison_get_node_self (const EmberComparison *comparison, EmberNodeId node);
/* NULL where @function has no weight on either side. */
const EmberFunctionChange *ember_comparison_find_function (const EmberComparison *comparison,
                                                           EmberFunctionId function);

/* An EmberCostRow, with only its id, for each of the functions. The costs before and after are
 * self costs. Changes within sampling noise count as smaller than all others. */
GArray *ember_comparison_sort_functions (const EmberComparison *comparison, EmberSortKey key,
                                         gboolean descending);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (EmberComparer, ember_comparer_unref)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (EmberComparison, ember_comparison_unref)
