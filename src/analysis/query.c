#include "analysis/query.h"

#include <stdlib.h>
#include <string.h>

EmberQuery *
ember_query_new (void)
{
  EmberQuery *query = g_atomic_rc_box_new0 (EmberQuery);

  query->to_ns = G_MAXINT64;
  return query;
}

EmberQuery *
ember_query_ref (EmberQuery *query)
{
  return g_atomic_rc_box_acquire (query);
}

static void
clear_transforms (EmberQuery *query)
{
  for (guint i = 0; i < query->n_transforms; i++) {
    g_free ((char *) query->transforms[i].function);
    g_free ((char *) query->transforms[i].module);
  }
  g_clear_pointer (&query->transforms, g_free);
  query->n_transforms = 0;
}

static void
add_transforms (EmberQuery *query, const EmberTransform *transforms, guint n)
{
  query->transforms = g_renew (EmberTransform, query->transforms, query->n_transforms + n);
  for (guint i = 0; i < n; i++)
    query->transforms[query->n_transforms++] =
        (EmberTransform){ transforms[i].kind, g_strdup (transforms[i].function),
                          g_strdup (transforms[i].module) };
}

static void
query_clear (gpointer data)
{
  EmberQuery *query = data;

  g_free (query->processes.ids);
  g_free (query->threads.ids);
  g_free (query->cpus.ids);
  clear_transforms (query);
}

void
ember_query_unref (EmberQuery *query)
{
  g_atomic_rc_box_release_full (query, query_clear);
}

static gboolean
sets_equal (const EmberIdSet *a, const EmberIdSet *b)
{
  return a->len == b->len && (a->len == 0 || memcmp (a->ids, b->ids, a->len * sizeof *a->ids) == 0);
}

gboolean
ember_query_equal (const EmberQuery *a, const EmberQuery *b)
{
  return a->metric == b->metric && a->from_ns == b->from_ns && a->to_ns == b->to_ns &&
         a->grouping == b->grouping && a->inverted == b->inverted &&
         sets_equal (&a->processes, &b->processes) && sets_equal (&a->threads, &b->threads) &&
         sets_equal (&a->cpus, &b->cpus) && ember_query_transforms_equal (a, b);
}

gboolean
ember_query_transforms_equal (const EmberQuery *a, const EmberQuery *b)
{
  if (a->n_transforms != b->n_transforms)
    return FALSE;
  for (guint i = 0; i < a->n_transforms; i++)
    if (!ember_transform_equal (&a->transforms[i], &b->transforms[i]))
      return FALSE;
  return TRUE;
}

gboolean
ember_query_filters_stacks (const EmberQuery *query)
{
  for (guint i = 0; i < query->n_transforms; i++)
    if (query->transforms[i].kind == EMBER_TRANSFORM_FOCUS ||
        query->transforms[i].kind == EMBER_TRANSFORM_DROP)
      return TRUE;
  return FALSE;
}

int
ember_query_find_transform (const EmberQuery *query, const EmberTransform *transform)
{
  int place = (int) query->n_transforms - 1;

  while (place >= 0 && !ember_transform_equal (&query->transforms[place], transform))
    place--;
  return place;
}

gboolean
ember_query_has_range (const EmberQuery *query)
{
  return query->from_ns > 0 || query->to_ns != G_MAXINT64;
}

static int
compare_ids (const void *a, const void *b)
{
  guint32 id_a = *(const guint32 *) a;
  guint32 id_b = *(const guint32 *) b;

  return id_a < id_b ? -1 : id_a > id_b;
}

gboolean
ember_id_set_contains (const EmberIdSet *set, guint32 id)
{
  return set->len > 0 && bsearch (&id, set->ids, set->len, sizeof id, compare_ids) != NULL;
}

guint8 *
ember_id_set_to_flags (const EmberIdSet *set, guint32 n_ids)
{
  guint8 *flags = g_new0 (guint8, MAX (n_ids, 1));

  for (guint32 i = 0; i < set->len && set->ids[i] < n_ids; i++)
    flags[set->ids[i]] = TRUE;
  return flags;
}

static EmberIdSet
make_set (const guint32 *ids, guint32 n)
{
  if (n == 0)
    return (EmberIdSet){ 0 };

  EmberIdSet set = { g_memdup2 (ids, n * sizeof *ids), 1 };
  qsort (set.ids, n, sizeof *ids, compare_ids);
  for (guint32 i = 1; i < n; i++)
    if (set.ids[i] != set.ids[set.len - 1])
      set.ids[set.len++] = set.ids[i];
  return set;
}

static EmberQuery *
copy (const EmberQuery *query)
{
  EmberQuery *changed = g_atomic_rc_box_dup (sizeof *query, (EmberQuery *) query);

  changed->processes = make_set (query->processes.ids, query->processes.len);
  changed->threads = make_set (query->threads.ids, query->threads.len);
  changed->cpus = make_set (query->cpus.ids, query->cpus.len);
  changed->transforms = NULL;
  changed->n_transforms = 0;
  add_transforms (changed, query->transforms, query->n_transforms);
  return changed;
}

static void
replace_set (EmberIdSet *set, const guint32 *ids, guint32 n)
{
  g_free (set->ids);
  *set = make_set (ids, n);
}

EmberQuery *
ember_query_with_metric (const EmberQuery *query, EmberMetricId metric)
{
  EmberQuery *changed = copy (query);

  changed->metric = metric;
  return changed;
}

EmberQuery *
ember_query_with_range (const EmberQuery *query, gint64 from_ns, gint64 to_ns)
{
  EmberQuery *changed = copy (query);

  changed->from_ns = MAX (from_ns, 0);
  changed->to_ns = to_ns;
  return changed;
}

EmberQuery *
ember_query_with_processes (const EmberQuery *query, const guint32 *ids, guint32 n)
{
  EmberQuery *changed = copy (query);

  replace_set (&changed->processes, ids, n);
  return changed;
}

EmberQuery *
ember_query_with_threads (const EmberQuery *query, const guint32 *ids, guint32 n)
{
  EmberQuery *changed = copy (query);

  replace_set (&changed->threads, ids, n);
  return changed;
}

EmberQuery *
ember_query_with_cpus (const EmberQuery *query, const guint32 *cpus, guint32 n)
{
  EmberQuery *changed = copy (query);

  replace_set (&changed->cpus, cpus, n);
  return changed;
}

EmberQuery *
ember_query_with_grouping (const EmberQuery *query, EmberGrouping grouping)
{
  EmberQuery *changed = copy (query);

  changed->grouping = grouping;
  return changed;
}

EmberQuery *
ember_query_with_inverted (const EmberQuery *query, gboolean inverted)
{
  EmberQuery *changed = copy (query);

  changed->inverted = inverted != FALSE;
  return changed;
}

EmberQuery *
ember_query_with_transform (const EmberQuery *query, const EmberTransform *transform)
{
  EmberQuery *changed = copy (query);

  if (query->n_transforms == 0 ||
      !ember_transform_equal (&query->transforms[query->n_transforms - 1], transform))
    add_transforms (changed, transform, 1);
  return changed;
}

EmberQuery *
ember_query_without_transform (const EmberQuery *query, guint place)
{
  g_return_val_if_fail (place < query->n_transforms, copy (query));

  EmberQuery *changed = ember_query_with_transforms (query, query->transforms, place);
  add_transforms (changed, query->transforms + place + 1, query->n_transforms - place - 1);
  return changed;
}

EmberQuery *
ember_query_with_transforms (const EmberQuery *query, const EmberTransform *transforms, guint n)
{
  EmberQuery *changed = copy (query);

  clear_transforms (changed);
  add_transforms (changed, transforms, n);
  return changed;
}
