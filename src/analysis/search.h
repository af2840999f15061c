/* The functions whose names match a text, and what they cost together. */
#pragma once

#include "analysis/call-tree.h"

/* Never changes, and any thread may read it. */
typedef struct {
  guint8 *matches;   /* by EmberFunctionId */
  guint32 n_matches; /* that have weight in the tree */
  guint64 weight;    /* of the samples with a match on the stack, each counted once */
} EmberSearch;

/* Ignores case. Plain text matches anywhere in a name; an empty one matches nothing. Fails only on
 * a malformed regex. */
EmberSearch *ember_search_new (const EmberCallTree *tree, const char *text, gboolean regex,
                               GError **error);
EmberSearch *ember_search_ref (EmberSearch *search);
void ember_search_unref (EmberSearch *search);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (EmberSearch, ember_search_unref)
