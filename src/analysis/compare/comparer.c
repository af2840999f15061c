#include <glib/gi18n.h>

#include "analysis/compare/joint.h"

static gboolean
find_metric (EmberJointSide *side, EmberSide which, const char *name, GError **error)
{
  g_autoptr (GString) known = g_string_new (NULL);

  side->metric = ember_profile_find_metric (side->profile, name);
  if (side->metric != EMBER_NONE)
    return TRUE;

  for (EmberMetricId id = 0; id < side->profile->n_metrics; id++)
    g_string_append_printf (known, id > 0 ? ", %s" : "%s", side->profile->metrics[id].name);
  g_set_error (error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND,
               which == EMBER_BEFORE ? _ ("The capture before has no metric “%s”. It has: %s.")
                                     : _ ("The capture after has no metric “%s”. It has: %s."),
               name, known->len > 0 ? known->str : C_ ("list", "none"));
  return FALSE;
}

EmberComparer *
ember_comparer_new (EmberProfile *before, EmberProfile *after, const char *metric, GError **error)
{
  g_return_val_if_fail (before->names != NULL && after->names != NULL, NULL);

  EmberJoint joint = { .sides = { { .profile = before }, { .profile = after } } };
  if (metric == NULL && after->n_metrics == 0) {
    g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND,
                         _ ("The capture after holds no samples of any kind."));
    return NULL;
  }
  if (metric == NULL)
    metric = after->metrics[0].name;
  for (EmberSide side = 0; side < EMBER_N_SIDES; side++)
    if (!find_metric (&joint.sides[side], side, metric, error))
      return NULL;

  EmberUnit unit_before = before->metrics[joint.sides[EMBER_BEFORE].metric].unit;
  EmberUnit unit_after = after->metrics[joint.sides[EMBER_AFTER].metric].unit;
  if (unit_before != unit_after) {
    g_set_error (error, G_IO_ERROR, G_IO_ERROR_INVALID_DATA,
                 _ ("The metric “%s” cannot be compared: its unit is %s before, and %s after."),
                 metric, ember_unit_get_name (unit_before), ember_unit_get_name (unit_after));
    return NULL;
  }

  EmberComparer *comparer = g_atomic_rc_box_new0 (EmberComparer);
  ember_profile_ref (before);
  ember_profile_ref (after);
  ember_joint_init (&joint);
  comparer->joint = joint;
  comparer->analyzer = ember_analyzer_new (joint.profile);
  return comparer;
}

EmberComparer *
ember_comparer_ref (EmberComparer *comparer)
{
  return g_atomic_rc_box_acquire (comparer);
}

static void
comparer_clear (gpointer data)
{
  EmberComparer *comparer = data;

  ember_analyzer_unref (comparer->analyzer);
  ember_joint_clear (&comparer->joint);
}

void
ember_comparer_unref (EmberComparer *comparer)
{
  g_atomic_rc_box_release_full (comparer, comparer_clear);
}

EmberProfile *
ember_comparer_get_profile (const EmberComparer *comparer, EmberSide side)
{
  return comparer->joint.sides[side].profile;
}

EmberProfile *
ember_comparer_get_joint_profile (const EmberComparer *comparer)
{
  return comparer->joint.profile;
}

EmberFunctionId
ember_comparer_join_function (const EmberComparer *comparer, EmberSide side, EmberFunctionId id)
{
  return id != EMBER_NONE ? comparer->joint.sides[side].functions[id] : EMBER_NONE;
}

EmberProcessId
ember_comparer_join_process (const EmberComparer *comparer, EmberSide side, EmberProcessId id)
{
  return comparer->joint.sides[side].processes[id];
}

EmberThreadId
ember_comparer_join_thread (const EmberComparer *comparer, EmberSide side, EmberThreadId id)
{
  return comparer->joint.sides[side].threads[id];
}

EmberFunctionId
ember_comparer_split_function (const EmberComparer *comparer, EmberSide side,
                               EmberFunctionId function)
{
  const EmberJointSide *own = &comparer->joint.sides[side];

  for (EmberFunctionId id = 0; id < own->profile->names->n_functions; id++)
    if (own->functions[id] == function)
      return id;
  return EMBER_NONE;
}

static guint32 *
join_ids (const EmberIdSet *set, const guint32 *joined, guint32 n_ids)
{
  guint32 *ids = g_new0 (guint32, set->len);

  for (guint32 i = 0; i < set->len; i++)
    ids[i] = set->ids[i] < n_ids ? joined[set->ids[i]] : EMBER_NONE;
  return ids;
}

static GArray *
split_ids (const EmberIdSet *set, const guint32 *joined, guint32 n_ids)
{
  GArray *ids = g_array_new (FALSE, FALSE, sizeof (guint32));

  for (guint32 id = 0; id < n_ids && set->len > 0; id++)
    if (ember_id_set_contains (set, joined[id]))
      g_array_append_val (ids, id);
  return ids;
}

/* A stand-in has another name in the joint profile, and so has a module that was renamed. */
static EmberQuery *
carry_transforms (const EmberJoint *joint, EmberSide side, const EmberQuery *query, gboolean join)
{
  const EmberJointSide *own = &joint->sides[side];
  g_autofree EmberTransform *transforms = g_new0 (EmberTransform, query->n_transforms);

  for (guint i = 0; i < query->n_transforms; i++) {
    transforms[i] = query->transforms[i];
    if (transforms[i].module == NULL)
      continue;

    g_autofree guint8 *targets =
        ember_transform_find_targets (&transforms[i], join ? own->profile : joint->profile);
    for (EmberFunctionId id = 0; id < own->profile->names->n_functions; id++) {
      if (targets[join ? id : own->functions[id]]) {
        transforms[i] = ember_transform_for_function (
            transforms[i].kind, join ? &joint->profile->names->functions[own->functions[id]]
                                     : &own->profile->names->functions[id]);
        break;
      }
    }
  }
  return ember_query_with_transforms (query, transforms, query->n_transforms);
}

EmberQuery *
ember_comparer_join_query (const EmberComparer *comparer, EmberSide side, const EmberQuery *query)
{
  const EmberJointSide *own = &comparer->joint.sides[side];
  g_autofree guint32 *processes =
      join_ids (&query->processes, own->processes, own->profile->n_processes);
  g_autofree guint32 *threads = join_ids (&query->threads, own->threads, own->profile->n_threads);
  g_autoptr (EmberQuery) of_after =
      ember_query_with_metric (query, EMBER_JOINT_WEIGHTS (EMBER_AFTER));
  g_autoptr (EmberQuery) by_process =
      ember_query_with_processes (of_after, processes, query->processes.len);
  g_autoptr (EmberQuery) by_thread =
      ember_query_with_threads (by_process, threads, query->threads.len);

  return carry_transforms (&comparer->joint, side, by_thread, TRUE);
}

EmberQuery *
ember_comparer_split_query (const EmberComparer *comparer, EmberSide side, const EmberQuery *query)
{
  const EmberJointSide *own = &comparer->joint.sides[side];
  g_autoptr (GArray) processes =
      split_ids (&query->processes, own->processes, own->profile->n_processes);
  g_autoptr (GArray) threads = split_ids (&query->threads, own->threads, own->profile->n_threads);
  g_autoptr (EmberQuery) of_side = ember_query_with_metric (query, own->metric);
  g_autoptr (EmberQuery) by_process =
      ember_query_with_processes (of_side, (gpointer) processes->data, processes->len);
  g_autoptr (EmberQuery) by_thread =
      ember_query_with_threads (by_process, (gpointer) threads->data, threads->len);

  return carry_transforms (&comparer->joint, side, by_thread, FALSE);
}
