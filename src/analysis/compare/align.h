/* Pairs the lines of two versions of a text. Private to this folder. */
#pragma once

#include "profile/embedded.h"

/* The work grows with the product of the two lengths. */
#define EMBER_MAX_ALIGNED_LINES 3000

typedef struct {
  const EmberSource *source;
  guint32 first;
  guint32 n_lines; /* at most EMBER_MAX_ALIGNED_LINES; may reach past the end */
} EmberLineSpan;

/* For each line of @before, its number in @after, or 0 where it is gone. Lines are the same when
 * all but their white space is. Between such lines, a block that kept its length was edited in
 * place, and its lines pair in order. Free it with g_free(). */
guint32 *ember_align_lines (EmberLineSpan before, EmberLineSpan after);
