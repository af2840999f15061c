/* Cost by place in the code: by source line, or by instruction. A sample counts in the self of the
 * one place at which it was taken, and once in the total of each place on its stack.
 * A wait counts in the self of the call, in the function that waited, that led to it.
 * Transforms choose the samples, but move cost to other code only in ember_sites_by_line(). */
#pragma once

#include "analysis/functions.h"

/* By EmberFrameId: the weight of the samples that pass the query and have the frame on their stack,
 * more than once where it recurs. For choosing frames, not for showing. Free it with g_free(). */
guint64 *ember_sites_weigh_frames (const EmberCallTree *tree);

/* An EmberCostRow for each of @n_sites, in order. @site_of_frame has a number below @n_sites, or
 * EMBER_NONE, for each frame. */
GArray *ember_sites_sum_frames (const EmberCallTree *tree, const guint32 *site_of_frame,
                                guint32 n_sites);

typedef struct {
  EmberLocation place; /* with no file and line 0 for the code that has no line */
  guint64 self;
  guint64 total;
} EmberPlaceRow;

/* EmberPlaceRows that have weight, for each line of each of @functions, or of all if that is NULL.
 * Heaviest self first. */
GArray *ember_sites_by_line (const EmberCallTree *tree, const EmberIdSet *functions);

/* Likewise, but with the lines of all that was inlined into @functions too, and with one row for a
 * line however many functions share it. */
GArray *ember_sites_by_line_within (const EmberCallTree *tree, const EmberIdSet *functions);

/* The place in the chain of @frame at which the first of @functions stands, or EMBER_NONE. */
guint32 ember_chain_find (const EmberNames *names, EmberFrameId frame, const EmberIdSet *functions);
