/* Where a thread's calls go in a stack chart. Its cost follows the columns, not the samples.
 *
 * Only a call that is wide enough to see gets a box. The rest of a column is a blend of the stacks
 * in it, so that many short calls never pass for one long one. A box reaches over pauses too narrow
 * to tell apart, and `covered` says how much of it they are. */
#pragma once

#include "analysis/layout/thread-calls.h"

#define EMBER_STACK_LEAST_BOX 3   /* columns */
#define EMBER_STACK_LEAST_PAUSE 6 /* columns, to end a box */
#define EMBER_STACK_MOST_GRAINS 8

typedef struct {
  EmberCall call;
  guint left; /* columns, cut to the view */
  guint right;
} EmberStackBox;

/* One stack of a column's blend. A column with more samples than grains has an even pick. */
typedef struct {
  guint column;
  EmberNodeId node;
  guint32 wait; /* as in the sample */
  float share;  /* of the column's covered time */
} EmberStackGrain;

typedef struct {
  guint n_columns;
  GArray *boxes;    /* EmberStackBox; those of one row from left to right */
  GArray *grains;   /* EmberStackGrain */
  float *covered;   /* by column: the exact share of its time that samples cover */
  guint32 *n_boxed; /* by column: how many rows, from the first, have a box there */
} EmberStackLayout;

/* The range is not empty, and there is at least one column. */
EmberStackLayout *ember_stack_layout_new (const EmberThreadCalls *calls, gint64 from_ns,
                                          gint64 to_ns, guint n_columns);
void ember_stack_layout_free (EmberStackLayout *layout);

/* The shortest pause that ends a box in such a layout. */
gint64 ember_stack_layout_get_pause (gint64 from_ns, gint64 to_ns, guint n_columns);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (EmberStackLayout, ember_stack_layout_free)
