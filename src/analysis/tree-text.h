/* Parts of a call tree as plain text, for the clipboard. Every line ends in a newline. */
#pragma once

#include "analysis/call-tree.h"

/* The calls from the root to @node, a line each, the innermost call first as in a backtrace:
 * "read (libc.so.6)". Its thread and process, if the tree has them, come last. */
char *ember_call_tree_spell_stack (const EmberCallTree *tree, EmberNodeId node);

/* @node and what is below it, indented and heaviest first, under a heading: total, share, self and
 * name. Of a huge subtree, only the heaviest nodes; a last line then says how many are left out. */
char *ember_call_tree_spell_subtree (const EmberCallTree *tree, EmberNodeId node);
