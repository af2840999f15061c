#include "analysis/shape.h"

#include <stdlib.h>

#include "analysis/call-paths.h"
#include "analysis/rows.h"
#include "analysis/waits/roles.h"

EmberShape *
ember_shape_new (void)
{
  EmberShape *shape = g_atomic_rc_box_new0 (EmberShape);

  ember_node_array_init (&shape->array);
  return shape;
}

EmberShape *
ember_shape_ref (EmberShape *shape)
{
  return g_atomic_rc_box_acquire (shape);
}

static void
shape_clear (gpointer data)
{
  EmberShape *shape = data;

  ember_node_array_clear (&shape->array);
  for (guint32 i = 0; i < shape->n_series; i++) {
    g_free (shape->node_of_row[i]);
    g_free (shape->wait_ends_ns[i]);
  }
  g_free (shape->charged_nodes);
  g_free (shape->node_of_row);
  g_free (shape->kept_stacks);
  g_free (shape->wait_ends_ns);
  g_free (shape->node_of_top_down);
}

void
ember_shape_unref (EmberShape *shape)
{
  g_atomic_rc_box_release_full (shape, shape_clear);
}

gboolean
ember_shape_is_shared (const EmberQuery *a, const EmberQuery *b)
{
  return a->grouping == b->grouping && a->inverted == b->inverted &&
         ember_query_transforms_equal (a, b);
}

typedef struct {
  const char *name;
  guint32 place;
} Label;

static int
compare_labels (const void *a, const void *b)
{
  const Label *label_a = a;
  const Label *label_b = b;
  int order = ember_compare_names (label_a->name, label_b->name);

  return order != 0 ? order : EMBER_COMPARE (label_a->place, label_b->place);
}

/* Sorts the names once, rather than the children of each of a million nodes. */
void
ember_shape_finish (EmberShape *shape, const EmberProfile *profile)
{
  const EmberNames *names = profile->names;
  const guint32 first_place[] = {
    [EMBER_NODE_FUNCTION] = 0,
    [EMBER_NODE_PROCESS] = names->n_functions,
    [EMBER_NODE_THREAD] = names->n_functions + profile->n_processes,
  };
  guint32 n_labels = first_place[EMBER_NODE_THREAD] + profile->n_threads;
  g_autofree Label *labels = g_new (Label, (gsize) n_labels + 1);
  guint32 place = 0;

  for (EmberFunctionId i = 0; i < names->n_functions; i++, place++)
    labels[place] = (Label){ names->functions[i].name, place };
  for (EmberProcessId i = 0; i < profile->n_processes; i++, place++)
    labels[place] = (Label){ profile->processes[i].name, place };
  for (EmberThreadId i = 0; i < profile->n_threads; i++, place++)
    labels[place] = (Label){ profile->threads[i].name, place };
  qsort (labels, n_labels, sizeof *labels, compare_labels);

  g_autofree guint32 *rank_of_place = g_new (guint32, n_labels);
  for (guint32 rank = 0; rank < n_labels; rank++)
    rank_of_place[labels[rank].place] = rank;

  g_autofree guint32 *ranks = g_new (guint32, shape->array.len);
  for (EmberNodeId id = 0; id < shape->array.len; id++) {
    const EmberNode *node = &shape->array.nodes[id];
    ranks[id] = node->subject == EMBER_NONE
                    ? n_labels
                    : rank_of_place[first_place[node->kind] + node->subject];
  }
  ember_node_array_link (&shape->array, ranks, n_labels + 1, names->n_functions);
}

/* By thread: the node under which its stacks go. */
static EmberNodeId *
add_groups (EmberNodeArray *array, const EmberProfile *profile, EmberGrouping grouping)
{
  EmberNodeId *group_of_thread = g_new0 (EmberNodeId, profile->n_threads);

  if (grouping == EMBER_GROUP_NOTHING)
    return group_of_thread;

  g_autoptr (GHashTable) by_name = g_hash_table_new (g_str_hash, g_str_equal);
  for (EmberProcessId i = 0; i < profile->n_processes; i++) {
    const char *name = profile->processes[i].name;
    /* An import may have no processes, or sets of labels in their place. Those go under the root.
     */
    if (grouping == EMBER_GROUP_PROCESSES && !profile->has_times && (*name == '\0' || *name == '{'))
      continue;
    if (!g_hash_table_contains (by_name, name))
      g_hash_table_insert (
          by_name, (gpointer) name,
          GUINT_TO_POINTER (ember_node_array_add (array, EMBER_ROOT_NODE, EMBER_NODE_PROCESS, i)));
  }
  for (EmberThreadId i = 0; i < profile->n_threads; i++) {
    const char *name = profile->processes[profile->threads[i].process].name;
    EmberNodeId process = GPOINTER_TO_UINT (g_hash_table_lookup (by_name, name));
    group_of_thread[i] = grouping == EMBER_GROUP_THREADS
                             ? ember_node_array_add (array, process, EMBER_NODE_THREAD, i)
                             : process;
  }
  return group_of_thread;
}

/* Copies paths under the groups that have samples in them. */
typedef struct {
  EmberNodeArray *array;
  const EmberNode *paths;
  EmberPairIndex *copies; /* (group, path); NULL where there is only one group */
  struct Copy {
    EmberNodeId group;
    EmberNodeId node; /* 0 until there is one */
  } * latest;         /* by path: spares most samples the hash table */
  GArray *missing;
} Copier;

static EmberNodeId
find_copy (Copier *copier, EmberNodeId group, EmberNodeId path)
{
  struct Copy *latest = &copier->latest[path];

  if (latest->node == 0)
    return EMBER_NONE;
  if (latest->group != group) {
    guint32 found = ember_pair_index_probe (copier->copies, group, path)->id_plus_one;
    if (found == 0)
      return EMBER_NONE;
    *latest = (struct Copy){ group, found - 1 };
  }
  return latest->node;
}

static EmberNodeId
copy_path (Copier *copier, EmberNodeId group, EmberNodeId path)
{
  EmberNodeId node = group;

  if (path == EMBER_NONE)
    return EMBER_NONE;
  for (; path != EMBER_ROOT_NODE; path = copier->paths[path].parent) {
    EmberNodeId found = find_copy (copier, group, path);
    if (found != EMBER_NONE) {
      node = found;
      break;
    }
    g_array_append_val (copier->missing, path);
  }
  if (copier->missing->len == 0)
    return node;

  for (guint i = copier->missing->len; i-- > 0;) {
    path = g_array_index (copier->missing, EmberNodeId, i);
    node = ember_node_array_add (copier->array, node, EMBER_NODE_FUNCTION,
                                 copier->paths[path].subject);
    copier->array->nodes[node].inlined = copier->paths[path].inlined;
    copier->latest[path] = (struct Copy){ group, node };
    if (copier->copies != NULL)
      ember_pair_index_intern (copier->copies, group, path, node);
  }
  g_array_set_size (copier->missing, 0);
  return node;
}

static gboolean
place_samples (EmberShape *shape, const EmberProfile *profile, const EmberQuery *query,
               GCancellable *cancellable)
{
  g_auto (EmberCallPaths) paths = { 0 };

  if (!ember_call_paths_init (&paths, profile, query, EMBER_PATHS_OF_FUNCTIONS, cancellable))
    return FALSE;
  if (ember_query_filters_stacks (query))
    shape->kept_stacks = ember_call_paths_flag_kept (&paths, profile);

  g_autofree EmberNodeId *group_of_thread = add_groups (&shape->array, profile, query->grouping);
  g_autofree struct Copy *latest = g_new0 (struct Copy, paths.paths.len);
  g_autoptr (GArray) missing = g_array_new (FALSE, FALSE, sizeof (EmberNodeId));
  g_auto (EmberPairIndex) copies = { 0 };
  Copier copier = { &shape->array, paths.paths.nodes,
                    query->grouping != EMBER_GROUP_NOTHING ? &copies : NULL, latest, missing };

  shape->n_series = profile->n_series;
  shape->wait_ends_ns = g_new0 (gint64 *, profile->n_series);
  shape->node_of_row = g_new0 (EmberNodeId *, profile->n_series);
  for (EmberSeriesId id = 0; id < profile->n_series; id++) {
    const EmberSeries *series = &profile->series[id];
    EmberNodeId *nodes = shape->node_of_row[id] = g_new (EmberNodeId, series->len);

    for (gsize row = 0; row < series->len; row++) {
      if (ember_cancelled_at (row, cancellable))
        return FALSE;
      nodes[row] = copy_path (&copier, group_of_thread[series->thread[row]],
                              paths.path_of_stack[series->stack[row]]);
    }
  }
  return TRUE;
}

static gint64 *
find_wait_ends (const EmberSeries *waits)
{
  gint64 *ends_ns = g_new0 (gint64, waits->len / EMBER_WAIT_BLOCK + 1);

  for (gsize row = 0; row < waits->len; row++) {
    gint64 *end_ns = &ends_ns[row / EMBER_WAIT_BLOCK];
    *end_ns = MAX (*end_ns, waits->time_ns[row] + (gint64) waits->weights[0][row]);
  }
  return ends_ns;
}

EmberShape *
ember_shape_new_top_down (const EmberProfile *profile, const EmberQuery *query,
                          GCancellable *cancellable)
{
  g_autoptr (EmberShape) shape = ember_shape_new ();

  if (!place_samples (shape, profile, query, cancellable))
    return NULL;
  ember_shape_finish (shape, profile);
  for (EmberSeriesId id = 0; id < profile->n_series; id++) {
    if (!profile->series[id].holds_waits)
      continue;
    shape->wait_ends_ns[id] = find_wait_ends (&profile->series[id]);
    if (shape->charged_nodes == NULL)
      shape->charged_nodes =
          ember_find_charged_nodes (profile, shape->array.nodes, shape->array.len, FALSE);
  }
  return g_steal_pointer (&shape);
}
