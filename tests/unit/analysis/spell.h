/* Results spelt as text, to compare with what a test expects. */
#pragma once

#include "analysis/breakdown.h"
#include "support/profile-text.h"

/* The tree of profile_from_text (@text). With no @query, of everything. */
EmberCallTree *tree_from_text (const char *text, EmberQuery *query);

/* Nodes with weight, in the order of their links, as NAME=SELF/TOTAL: "main=0/3(lex=3/3)". An
 * inlined one starts with ">". Only for shallow trees. */
void assert_tree (const EmberCallTree *tree, const char *expected);

/* Rows of functions, as "lex=3/3 main=0/3". Frees @rows. */
void assert_functions (const EmberCallTree *tree, GArray *rows, const char *expected);
