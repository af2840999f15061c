/* Where the frames of a flame graph go. Only what is wide enough to see is laid out. */
#pragma once

#include "analysis/call-tree.h"

typedef struct {
  EmberNodeId node; /* EMBER_NONE for a run of siblings that are each too narrow */
  EmberNodeId parent;
  guint64 weight;
  double x;
  double width;
} EmberFlameBox;

/* Row r holds the nodes of depth r, from left to right: boxes[row_start[r]] up to, not including,
 * boxes[row_start[r + 1]]. A tree without weight has no rows. */
typedef struct {
  EmberNodeId zoom; /* it and its ancestors take the whole width */
  EmberFlameBox *boxes;
  guint32 *row_start;
  guint32 n_rows;
} EmberFlameLayout;

/* A @zoom without weight gives way to its nearest ancestor that has some. */
EmberFlameLayout *ember_flame_layout_new (const EmberCallTree *tree, EmberNodeId zoom, double width,
                                          double min_width);
void ember_flame_layout_free (EmberFlameLayout *layout);

/* These give NULL where there is no such box. */
const EmberFlameBox *ember_flame_layout_pick (const EmberFlameLayout *layout, guint32 row,
                                              double x);
const EmberFlameBox *ember_flame_layout_find (const EmberFlameLayout *layout,
                                              const EmberCallTree *tree, EmberNodeId node);

/* The node of the widest box of @function, or EMBER_NONE. */
EmberNodeId ember_flame_layout_find_widest (const EmberFlameLayout *layout,
                                            const EmberCallTree *tree, EmberFunctionId function);

typedef enum {
  EMBER_FLAME_LEFT,
  EMBER_FLAME_RIGHT,
  EMBER_FLAME_PARENT,
  EMBER_FLAME_CHILD, /* the widest */
} EmberFlameStep;

/* The node with a box one step from @node: itself at an edge, the zoomed one if it has no box. */
EmberNodeId ember_flame_layout_step (const EmberFlameLayout *layout, const EmberCallTree *tree,
                                     EmberNodeId node, EmberFlameStep step);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (EmberFlameLayout, ember_flame_layout_free)
