/* One step that rewrites stacks. A query holds a list of them, and each works on what the one
 * before it left.
 *
 * Only focus and drop leave samples out; the others keep the total. Where merge or own code would
 * leave nothing of a stack, its outermost function stays. "[truncated]" stays at the root of a cut
 * stack whatever happens. */
#pragma once

#include "profile/profile.h"

typedef enum {
  EMBER_TRANSFORM_FOCUS,    /* only the stacks with the function, from its outermost call down */
  EMBER_TRANSFORM_MERGE,    /* takes the function out: its self cost goes to its caller */
  EMBER_TRANSFORM_DROP,     /* only the stacks without the function */
  EMBER_TRANSFORM_COLLAPSE, /* a run of calls within the module becomes the one that entered it */
  EMBER_TRANSFORM_FOLD_RECURSION, /* a call of a function that is on the stack goes back to it */
  EMBER_TRANSFORM_OWN_CODE,       /* merges libraries, their inlined headers and the kernel */
} EmberTransformKind;

/* All goes by name, so it holds under new symbols and in another profile. A name that matches
 * nothing is no error. */
typedef struct {
  EmberTransformKind kind;
  /* Focus, merge and drop. Exact where there is a module, or else as ember_find_functions(). */
  const char *function;
  const char *module; /* a function's module_name; collapse needs it */
} EmberTransform;

/* The transform of @kind that is aimed at @function, or at its module. It borrows the names.
 * @function may be NULL for the kinds that need none. */
EmberTransform ember_transform_for_function (EmberTransformKind kind,
                                             const EmberFunction *function);

gboolean ember_transform_equal (const EmberTransform *a, const EmberTransform *b);

/* For a chip: "Focus: parse". Translated plain text, with a name that may be long. */
char *ember_transform_get_label (const EmberTransform *transform);
/* A translated sentence on what @kind does, for a tooltip. */
const char *ember_transform_kind_get_description (EmberTransformKind kind);

/* By EmberFunctionId: whether @transform is aimed at it. Free it with g_free(). */
guint8 *ember_transform_find_targets (const EmberTransform *transform, const EmberProfile *profile);
