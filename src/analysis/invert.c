/* Turns a top-down shape over.
 *
 * Inverted stacks share little: 10,000 leaves under a trunk of 5,000 frames would make 50 million
 * nodes. So the tree grows a level at a time, within a budget. Once half of that is spent only busy
 * branches grow on, and once all is spent none does. A branch that stops ends in an elided node. */
#include <string.h>

#include "analysis/call-paths.h"
#include "analysis/shape.h"

#define NODE_BUDGET 6000000
#define STEP_BUDGET 80000000 /* frames climbed: recursion takes many steps to make few nodes */
#define BUSY_SHARE 4096      /* a busy branch has one in so many samples */

/* The samples that end at one top-down node, on their way from there to their root. */
typedef struct {
  EmberNodeId leaf; /* top-down */
  EmberNodeId next; /* top-down: the frame to add next */
  EmberNodeId at;   /* inverted: the frame added last */
  guint64 n_samples;
} Climber;

typedef struct {
  const EmberNode *top_down;
  EmberShape *shape;
  Climber *climbers;
  guint32 n_climbers;
  guint64 n_samples;
  guint64 n_steps;
} Inversion;

/* The groups come first. */
static void
start (Inversion *inversion, const EmberProfile *profile, const EmberShape *top_down)
{
  guint32 n_nodes = top_down->array.len;
  const EmberNode *nodes = top_down->array.nodes;
  g_autofree guint64 *n_samples = g_new0 (guint64, n_nodes);
  g_autofree EmberNodeId *group = g_new0 (EmberNodeId, n_nodes);

  for (EmberSeriesId id = 0; id < profile->n_series; id++) {
    for (gsize row = 0; row < profile->series[id].len; row++) {
      EmberNodeId node = ember_shape_find_node (top_down, &profile->series[id], row);

      if (node != EMBER_NONE) {
        n_samples[node]++;
        inversion->n_samples++;
      }
    }
  }

  inversion->climbers = g_new (Climber, n_nodes);
  inversion->shape->node_of_top_down = g_new (EmberNodeId, n_nodes);
  memset (inversion->shape->node_of_top_down, 0xff, n_nodes * sizeof (EmberNodeId));
  for (EmberNodeId id = 1; id < n_nodes; id++) {
    const EmberNode *node = &nodes[id];

    if (node->kind == EMBER_NODE_FUNCTION)
      group[id] = group[node->parent];
    else
      group[id] = ember_node_array_add (&inversion->shape->array, group[node->parent], node->kind,
                                        node->subject);
    if (n_samples[id] > 0)
      inversion->climbers[inversion->n_climbers++] = (Climber){ id, id, group[id], n_samples[id] };
  }
}

static gboolean
add_level (Inversion *inversion, GCancellable *cancellable)
{
  g_auto (EmberPairIndex) index = { 0 };
  guint32 n_left = 0;

  for (guint32 i = 0; i < inversion->n_climbers; i++) {
    Climber climber = inversion->climbers[i];
    const EmberNode *frame = &inversion->top_down[climber.next];

    if (ember_cancelled_at (inversion->n_steps++, cancellable))
      return FALSE;
    climber.at = ember_node_array_add_call (&inversion->shape->array, &index, climber.at,
                                            frame->subject, frame->inlined);
    climber.next = frame->parent;
    if (inversion->top_down[climber.next].kind == EMBER_NODE_FUNCTION)
      inversion->climbers[n_left++] = climber;
    else
      inversion->shape->node_of_top_down[climber.leaf] = climber.at;
  }
  inversion->n_climbers = n_left;
  return TRUE;
}

/* Ends the branches of the newest level, which begins at @first, that have too few samples. */
static void
elide (Inversion *inversion, EmberNodeId first, guint64 min_samples)
{
  EmberNodeArray *array = &inversion->shape->array;
  g_autofree guint64 *n_samples = g_new0 (guint64, array->len - first);
  g_autofree EmberNodeId *elided = g_new0 (EmberNodeId, array->len - first);
  guint32 n_left = 0;

  for (guint32 i = 0; i < inversion->n_climbers; i++)
    n_samples[inversion->climbers[i].at - first] += inversion->climbers[i].n_samples;

  for (guint32 i = 0; i < inversion->n_climbers; i++) {
    Climber climber = inversion->climbers[i];
    guint32 branch = climber.at - first;

    if (n_samples[branch] >= min_samples) {
      inversion->climbers[n_left++] = climber;
      continue;
    }
    if (elided[branch] == 0)
      elided[branch] = ember_node_array_add (array, climber.at, EMBER_NODE_ELIDED, EMBER_NONE);
    inversion->shape->node_of_top_down[climber.leaf] = elided[branch];
  }
  inversion->n_climbers = n_left;
}

EmberShape *
ember_shape_new_inverted (const EmberProfile *profile, const EmberShape *top_down,
                          GCancellable *cancellable)
{
  g_autoptr (EmberShape) shape = ember_shape_new ();
  Inversion inversion = { .top_down = top_down->array.nodes, .shape = shape };

  start (&inversion, profile, top_down);
  g_autofree Climber *climbers = inversion.climbers;

  while (inversion.n_climbers > 0) {
    EmberNodeId first = shape->array.len;

    if (!add_level (&inversion, cancellable))
      return NULL;
    if (shape->array.len > NODE_BUDGET || inversion.n_steps > STEP_BUDGET)
      elide (&inversion, first, G_MAXUINT64);
    else if (shape->array.len > NODE_BUDGET / 2 || inversion.n_steps > STEP_BUDGET / 2)
      elide (&inversion, first, inversion.n_samples / BUSY_SHARE + 1);
  }

  guint32 n_ranks;
  g_autofree guint32 *ranks = ember_shape_rank_nodes (shape, profile, &n_ranks);
  ember_node_array_link (&shape->array, ranks, n_ranks, profile->names->n_functions);
  return g_steal_pointer (&shape);
}
