#include "analysis/layout/flame-layout.h"

#include "analysis/layout/node-match.h"

static void
add_children (GArray *boxes, const EmberCallTree *tree, EmberFlameBox parent, double min_width)
{
  double scale = parent.width / (double) parent.weight;
  EmberFlameBox narrow = { .node = EMBER_NONE, .parent = parent.node };
  guint64 before = 0;

  for (EmberNodeId child = tree->nodes[parent.node].first_child; child != EMBER_NONE;
       child = tree->nodes[child].next_sibling) {
    guint64 weight = tree->total[child];
    EmberFlameBox box = { child, parent.node, weight, parent.x + (double) before * scale,
                          (double) weight * scale };

    before += weight;
    if (box.width < min_width) {
      if (narrow.weight == 0)
        narrow.x = box.x;
      narrow.weight += weight;
      narrow.width = (double) narrow.weight * scale;
      continue;
    }
    if (narrow.width >= min_width)
      g_array_append_val (boxes, narrow);
    narrow.weight = 0;
    narrow.width = 0;
    g_array_append_val (boxes, box);
  }
  if (narrow.width >= min_width)
    g_array_append_val (boxes, narrow);
}

EmberFlameLayout *
ember_flame_layout_new (const EmberCallTree *tree, EmberNodeId zoom, double width, double min_width)
{
  g_return_val_if_fail (min_width > 0, NULL);

  EmberFlameLayout *layout = g_new0 (EmberFlameLayout, 1);
  GArray *boxes = g_array_new (FALSE, FALSE, sizeof (EmberFlameBox));
  GArray *row_start = g_array_new (FALSE, FALSE, sizeof (guint32));

  while (zoom != EMBER_ROOT_NODE && tree->total[zoom] == 0)
    zoom = tree->nodes[zoom].parent;

  if (tree->total[zoom] > 0) {
    guint32 depth = tree->nodes[zoom].depth;

    g_array_set_size (boxes, depth + 1);
    for (EmberNodeId node = zoom; node != EMBER_NONE; node = tree->nodes[node].parent)
      g_array_index (boxes, EmberFlameBox, tree->nodes[node].depth) =
          (EmberFlameBox){ node, tree->nodes[node].parent, tree->total[node], 0, width };
    for (guint32 row = 0; row < depth; row++)
      g_array_append_val (row_start, row);

    for (guint32 first = depth, end; first < boxes->len; first = end) {
      end = boxes->len;
      g_array_append_val (row_start, first);
      for (guint32 i = first; i < end; i++)
        if (g_array_index (boxes, EmberFlameBox, i).node != EMBER_NONE)
          add_children (boxes, tree, g_array_index (boxes, EmberFlameBox, i), min_width);
    }
  }

  layout->zoom = zoom;
  layout->n_rows = row_start->len;
  g_array_append_val (row_start, boxes->len);
  layout->boxes = (EmberFlameBox *) g_array_free (boxes, FALSE);
  layout->row_start = (guint32 *) g_array_free (row_start, FALSE);
  return layout;
}

void
ember_flame_layout_free (EmberFlameLayout *layout)
{
  g_free (layout->boxes);
  g_free (layout->row_start);
  g_free (layout);
}

const EmberFlameBox *
ember_flame_layout_pick (const EmberFlameLayout *layout, guint32 row, double x)
{
  if (row >= layout->n_rows)
    return NULL;
  for (guint32 i = layout->row_start[row]; i < layout->row_start[row + 1]; i++)
    if (x >= layout->boxes[i].x && x < layout->boxes[i].x + layout->boxes[i].width)
      return &layout->boxes[i];
  return NULL;
}

const EmberFlameBox *
ember_flame_layout_find (const EmberFlameLayout *layout, const EmberCallTree *tree,
                         EmberNodeId node)
{
  if (node == EMBER_NONE || tree->nodes[node].depth >= layout->n_rows)
    return NULL;

  guint32 row = tree->nodes[node].depth;
  for (guint32 i = layout->row_start[row]; i < layout->row_start[row + 1]; i++)
    if (layout->boxes[i].node == node)
      return &layout->boxes[i];
  return NULL;
}

EmberNodeId
ember_flame_layout_find_widest (const EmberFlameLayout *layout, const EmberCallTree *tree,
                                EmberFunctionId function)
{
  const EmberFlameBox *widest = NULL;

  for (guint32 i = 0; i < layout->row_start[layout->n_rows] && function != EMBER_NONE; i++) {
    const EmberFlameBox *box = &layout->boxes[i];
    if (box->node != EMBER_NONE && ember_node_get_function_id (tree, box->node) == function &&
        (widest == NULL || box->weight > widest->weight))
      widest = box;
  }
  return widest != NULL ? widest->node : EMBER_NONE;
}

static EmberNodeId
widest_child (const EmberFlameLayout *layout, guint32 row, EmberNodeId parent)
{
  EmberNodeId widest = parent;
  guint64 weight = 0;

  if (row >= layout->n_rows)
    return parent;
  for (guint32 i = layout->row_start[row]; i < layout->row_start[row + 1]; i++) {
    const EmberFlameBox *box = &layout->boxes[i];
    if (box->parent == parent && box->node != EMBER_NONE && box->weight > weight) {
      widest = box->node;
      weight = box->weight;
    }
  }
  return widest;
}

EmberNodeId
ember_flame_layout_step (const EmberFlameLayout *layout, const EmberCallTree *tree,
                         EmberNodeId node, EmberFlameStep step)
{
  const EmberFlameBox *box = ember_flame_layout_find (layout, tree, node);

  if (box == NULL)
    return layout->zoom;

  guint32 row = tree->nodes[node].depth;
  if (step == EMBER_FLAME_PARENT)
    return box->parent != EMBER_NONE ? box->parent : node;
  if (step == EMBER_FLAME_CHILD)
    return widest_child (layout, row + 1, node);

  gint64 direction = step == EMBER_FLAME_LEFT ? -1 : 1;
  for (gint64 i = box - layout->boxes + direction;
       i >= layout->row_start[row] && i < layout->row_start[row + 1]; i += direction)
    if (layout->boxes[i].node != EMBER_NONE)
      return layout->boxes[i].node;
  return node;
}
