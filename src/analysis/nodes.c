#include "analysis/nodes.h"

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
  EmberNodeId id = ember_pair_index_intern (index, subject, parent, array->len);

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

void
ember_nodes_add_up (const EmberNode *nodes, guint32 n_nodes, guint64 *values)
{
  for (EmberNodeId id = n_nodes - 1; id > EMBER_ROOT_NODE; id--)
    if (values[id] != 0)
      values[nodes[id].parent] += values[id];
}
