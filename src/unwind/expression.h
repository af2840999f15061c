/* The DWARF expressions of call frame information. */
#pragma once

#include "unwind/state.h"

/* FALSE if the expression is invalid, does not end, or needs what @state lacks. @cfa is NULL in the
 * expression for the CFA itself. */
gboolean ember_expression_evaluate (const Dwarf_Op *ops, gsize n_ops, EmberState *state,
                                    const guint64 *cfa, guint64 *result);
