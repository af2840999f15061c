#include "analysis/shape.h"

#include <stdlib.h>
#include <string.h>

#include "analysis/call-paths.h"
#include "analysis/large.h"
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
  for (guint32 i = 0; i < shape->n_series; i++)
    g_free (shape->wait_ends_ns[i]);
  g_free (shape->charged_nodes);
  g_free (shape->node_of_stack);
  ember_pair_index_clear (&shape->shared_stacks);
  g_free (shape->group_of_thread);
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
guint32 *
ember_shape_rank_nodes (const EmberShape *shape, const EmberProfile *profile, guint32 *n_ranks)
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

  guint32 *ranks = ember_large_new (guint32, shape->array.len);
  for (EmberNodeId id = 0; id < shape->array.len; id++) {
    const EmberNode *node = &shape->array.nodes[id];
    ranks[id] = node->subject == EMBER_NONE
                    ? n_labels
                    : rank_of_place[first_place[node->kind] + node->subject];
  }
  *n_ranks = n_labels + 1;
  return ranks;
}

/* By thread: the node under which its stacks go. */
static EmberNodeId *
add_groups (EmberNodeArray *array, const EmberProfile *profile, EmberGrouping grouping)
{
  EmberNodeId *group_of_thread = g_new0 (EmberNodeId, profile->n_threads);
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
  struct Copy {
    EmberNodeId group;
    EmberNodeId node;    /* 0 until there is one */
  } * first;             /* by path */
  EmberPairIndex others; /* (group, path) */
  GArray *missing;
} Copier;

static EmberNodeId
find_copy (const Copier *copier, EmberNodeId group, EmberNodeId path)
{
  const struct Copy *first = &copier->first[path];

  if (first->node != 0 && first->group == group)
    return first->node;
  if (first->node == 0 || copier->others.n_used == 0)
    return EMBER_NONE;
  return ember_pair_index_probe (&copier->others, group, path)->id_plus_one - 1;
}

static EmberNodeId
add_copy (Copier *copier, EmberNodeId group, EmberNodeId parent, EmberNodeId path)
{
  EmberNodeId node = ember_node_array_add (copier->array, parent, EMBER_NODE_FUNCTION,
                                           copier->paths[path].subject);

  copier->array->nodes[node].inlined = copier->paths[path].inlined;
  if (copier->first[path].node == 0)
    copier->first[path] = (struct Copy){ group, node };
  else
    ember_pair_index_intern (&copier->others, group, path, node);
  return node;
}

static EmberNodeId
copy_path (Copier *copier, EmberNodeId group, EmberNodeId path)
{
  EmberNodeId node = EMBER_NONE;
  guint n_missing = 0;

  for (; path != EMBER_ROOT_NODE && (node = find_copy (copier, group, path)) == EMBER_NONE;
       path = copier->paths[path].parent) {
    if (n_missing == copier->missing->len)
      g_array_set_size (copier->missing, 2 * n_missing + 64);
    g_array_index (copier->missing, EmberNodeId, n_missing++) = path;
  }
  if (node == EMBER_NONE)
    node = group;
  while (n_missing > 0)
    node =
        add_copy (copier, group, node, g_array_index (copier->missing, EmberNodeId, --n_missing));
  return node;
}

/* Fills node_of_stack with groups in place of nodes, and lists who has the shared stacks. */
static gboolean
find_groups (EmberShape *shape, const EmberProfile *profile, GCancellable *cancellable)
{
  guint32 *groups = shape->node_of_stack = ember_large_new (guint32, profile->n_stacks + 1);

  memset (groups, 0xff, profile->n_stacks * sizeof *groups);
  for (const EmberSeries *series = profile->series; series < profile->series + profile->n_series;
       series++) {
    for (gsize row = 0; row < series->len; row++) {
      EmberStackId stack = series->stack[row];
      guint32 group = shape->group_of_thread[series->thread[row]];

      if (ember_cancelled_at (row, cancellable))
        return FALSE;
      if (groups[stack] == EMBER_NONE)
        groups[stack] = group;
      if (G_LIKELY ((groups[stack] & ~EMBER_SHARED_STACK) == group))
        continue;
      if (groups[stack] < EMBER_SHARED_STACK)
        ember_pair_index_intern (&shape->shared_stacks, groups[stack], stack, 0);
      ember_pair_index_intern (&shape->shared_stacks, group, stack, 0);
      groups[stack] |= EMBER_SHARED_STACK;
    }
  }
  return TRUE;
}

static void
copy_paths (EmberShape *shape, const EmberProfile *profile, const EmberCallPaths *paths)
{
  g_autofree struct Copy *first = ember_large_new0 (struct Copy, paths->paths.len);
  g_autoptr (GArray) missing = g_array_new (FALSE, FALSE, sizeof (EmberNodeId));
  Copier copier = { &shape->array, paths->paths.nodes, first, .missing = missing };

  ember_node_array_reserve (&shape->array, (gsize) 2 * paths->paths.len);
  for (EmberStackId id = 0; id < profile->n_stacks; id++) {
    guint32 group = shape->node_of_stack[id];

    if (group == EMBER_NONE || paths->path_of_stack[id] == EMBER_NONE)
      shape->node_of_stack[id] = EMBER_NONE;
    else
      shape->node_of_stack[id] =
          copy_path (&copier, group & ~EMBER_SHARED_STACK, paths->path_of_stack[id]) |
          (group & EMBER_SHARED_STACK);
  }
  for (gsize i = 0; i < shape->shared_stacks.n_slots; i++) {
    EmberPairSlot *slot = &shape->shared_stacks.slots[i];

    if (slot->id_plus_one != 0 && paths->path_of_stack[slot->wide] != EMBER_NONE)
      slot->id_plus_one = copy_path (&copier, slot->narrow, paths->path_of_stack[slot->wide]) + 1;
  }
  ember_pair_index_clear (&copier.others);
}

static gboolean
place_stacks (EmberShape *shape, const EmberProfile *profile, const EmberQuery *query,
              GCancellable *cancellable)
{
  g_auto (EmberCallPaths) paths = { 0 };

  if (!ember_call_paths_init (&paths, profile, query, EMBER_PATHS_OF_FUNCTIONS, cancellable))
    return FALSE;
  if (ember_query_filters_stacks (query))
    shape->kept_stacks = ember_call_paths_flag_kept (&paths, profile);

  if (query->grouping == EMBER_GROUP_NOTHING) {
    ember_node_array_clear (&shape->array);
    shape->array = paths.paths;
    shape->node_of_stack = paths.path_of_stack;
    paths = (EmberCallPaths){ 0 };
    return TRUE;
  }
  shape->group_of_thread = add_groups (&shape->array, profile, query->grouping);
  if (!find_groups (shape, profile, cancellable))
    return FALSE;
  copy_paths (shape, profile, &paths);
  return TRUE;
}

static void
put_in_order (EmberShape *shape, const EmberProfile *profile)
{
  guint32 n_ranks;
  g_autofree guint32 *ranks = ember_shape_rank_nodes (shape, profile, &n_ranks);
  g_autofree EmberNodeId *moved =
      ember_node_array_link_in_order (&shape->array, ranks, n_ranks, profile->names->n_functions);

  for (EmberStackId id = 0; id < profile->n_stacks; id++) {
    EmberNodeId node = shape->node_of_stack[id];

    if (node != EMBER_NONE)
      shape->node_of_stack[id] = moved[node & ~EMBER_SHARED_STACK] | (node & EMBER_SHARED_STACK);
  }
  for (gsize i = 0; i < shape->shared_stacks.n_slots; i++) {
    EmberPairSlot *slot = &shape->shared_stacks.slots[i];

    if (slot->id_plus_one != 0)
      slot->id_plus_one = moved[slot->id_plus_one - 1] + 1;
  }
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

  if (!place_stacks (shape, profile, query, cancellable))
    return NULL;
  put_in_order (shape, profile);
  shape->n_series = profile->n_series;
  shape->wait_ends_ns = g_new0 (gint64 *, profile->n_series);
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
