#include "analysis/nodes.h"

#include <string.h>

#include "analysis/large.h"

void
ember_node_array_init (EmberNodeArray *array)
{
  *array = (EmberNodeArray){ 0 };
  ember_node_array_add (array, EMBER_NONE, EMBER_NODE_ROOT, EMBER_NONE);
}

void
ember_node_array_clear (EmberNodeArray *array)
{
  g_free (array->nodes);
  *array = (EmberNodeArray){ 0 };
}

void
ember_node_array_reserve (EmberNodeArray *array, gsize n)
{
  EmberNode *nodes = ember_large_new (EmberNode, array->len + n);

  memcpy (nodes, array->nodes, array->len * sizeof *nodes);
  g_free (array->nodes);
  array->nodes = nodes;
  array->capacity = array->len + n;
}

EmberNodeId
ember_node_array_add (EmberNodeArray *array, EmberNodeId parent, EmberNodeKind kind,
                      guint32 subject)
{
  if (array->len == array->capacity) {
    array->capacity = MAX (64, array->capacity * 2);
    array->nodes = g_renew (EmberNode, array->nodes, array->capacity);
  }
  array->nodes[array->len] = (EmberNode){
    .parent = parent,
    .first_child = EMBER_NONE,
    .next_sibling = EMBER_NONE,
    .subject = subject,
    .depth = parent == EMBER_NONE ? 0 : array->nodes[parent].depth + 1,
    .kind = (guint8) kind,
  };
  return array->len++;
}

EmberNodeId
ember_node_array_add_call (EmberNodeArray *array, EmberPairIndex *index, EmberNodeId parent,
                           guint32 subject, gboolean inlined)
{
  EmberNodeId id = array->nodes[parent].first_child;

  /* Most nodes have one child, and so never meet the index. */
  if (id == EMBER_NONE)
    id = array->nodes[parent].first_child = array->len;
  else if (array->nodes[id].subject != subject)
    id = ember_pair_index_intern (index, subject, parent, array->len);

  if (id == array->len) {
    ember_node_array_add (array, parent, EMBER_NODE_FUNCTION, subject);
    array->nodes[id].inlined = inlined != FALSE;
  } else if (!inlined) {
    array->nodes[id].inlined = FALSE;
  }
  return id;
}

/* A stable counting sort of the ids below @n. */
static EmberNodeId *
sort_by_rank (const guint32 *ranks, guint32 n, guint32 n_ranks)
{
  g_autofree guint32 *start = g_new0 (guint32, (gsize) n_ranks + 1);
  EmberNodeId *order = g_new0 (EmberNodeId, n);

  for (EmberNodeId id = 0; id < n; id++)
    start[ranks[id] + 1]++;
  for (guint32 rank = 0; rank < n_ranks; rank++)
    start[rank + 1] += start[rank];
  for (EmberNodeId id = 0; id < n; id++)
    order[start[ranks[id]]++] = id;
  return order;
}

static void
mark_recursion (EmberNode *nodes, guint32 n_subjects)
{
  g_autofree guint32 *on_stack = g_new0 (guint32, n_subjects);

  for (EmberNodeWalk walk = { .nodes = nodes }; ember_node_walk_next (&walk);) {
    EmberNode *node = &nodes[walk.node];

    if (node->kind != EMBER_NODE_FUNCTION)
      continue;
    if (walk.leaving)
      on_stack[node->subject]--;
    else
      node->recursive = on_stack[node->subject]++ > 0;
  }
}

void
ember_node_array_link (EmberNodeArray *array, const guint32 *ranks, guint32 n_ranks,
                       guint32 n_subjects)
{
  g_autofree EmberNodeId *order = ranks != NULL ? sort_by_rank (ranks, array->len, n_ranks) : NULL;

  array->capacity = array->len;
  array->nodes = g_renew (EmberNode, array->nodes, array->capacity);
  for (EmberNodeId id = 0; id < array->len; id++)
    array->nodes[id].first_child = EMBER_NONE;
  for (guint32 i = array->len; i-- > 0;) {
    EmberNodeId id = order != NULL ? order[i] : i;
    EmberNode *node = &array->nodes[id];

    if (id != EMBER_ROOT_NODE) {
      node->next_sibling = array->nodes[node->parent].first_child;
      array->nodes[node->parent].first_child = id;
    }
  }
  mark_recursion (array->nodes, n_subjects);
}

/* By node: its place in a walk that takes siblings by rank. @sizes are those of the subtrees. */
static EmberNodeId *
find_places (const EmberNodeArray *array, const guint32 *sizes, const guint32 *ranks,
             guint32 n_ranks)
{
  g_autofree EmberNodeId *siblings = g_new0 (EmberNodeId, array->len);
  g_autofree guint32 *sibling_ranks = g_new0 (guint32, array->len);
  g_autofree guint32 *taken = ember_large_new0 (guint32, array->len);
  EmberNodeId *places = ember_large_new0 (EmberNodeId, array->len);
  guint32 n = 0;

  for (EmberNodeId id = 1; id < array->len; id++) {
    siblings[n] = id;
    sibling_ranks[n] = ranks[id];
    n += sizes[id] + 1 < sizes[array->nodes[id].parent];
  }

  g_autofree guint32 *order = sort_by_rank (sibling_ranks, n, n_ranks);
  for (guint32 i = 0; i < n; i++) {
    EmberNodeId id = siblings[order[i]];

    places[id] = taken[array->nodes[id].parent];
    taken[array->nodes[id].parent] += sizes[id];
  }
  for (EmberNodeId id = 1; id < array->len; id++)
    places[id] += places[array->nodes[id].parent] + 1;
  return places;
}

EmberNodeId *
ember_node_array_link_in_order (EmberNodeArray *array, const guint32 *ranks, guint32 n_ranks,
                                guint32 n_subjects)
{
  g_autofree guint32 *sizes = ember_large_new0 (guint32, array->len);

  for (EmberNodeId id = array->len; id-- > 1;)
    sizes[array->nodes[id].parent] += ++sizes[id];
  sizes[EMBER_ROOT_NODE]++;

  EmberNodeId *places = find_places (array, sizes, ranks, n_ranks);
  EmberNode *moved = ember_large_new (EmberNode, array->len);

  for (EmberNodeId id = 0; id < array->len; id++) {
    EmberNode node = array->nodes[id];
    EmberNodeId after = places[id] + sizes[id];

    node.first_child = sizes[id] > 1 ? places[id] + 1 : EMBER_NONE;
    if (id != EMBER_ROOT_NODE) {
      node.next_sibling = after < places[node.parent] + sizes[node.parent] ? after : EMBER_NONE;
      node.parent = places[node.parent];
    }
    moved[places[id]] = node;
  }
  g_free (array->nodes);
  array->nodes = moved;
  array->capacity = array->len;
  mark_recursion (moved, n_subjects);
  return places;
}

void
ember_nodes_add_up (const EmberNode *nodes, guint32 n_nodes, guint64 *values)
{
  for (EmberNodeId id = n_nodes - 1; id > EMBER_ROOT_NODE; id--)
    values[nodes[id].parent] += values[id];
}
