/* What the tables of costs have in common. Private to this module. */
#pragma once

#include "analysis/functions.h"

#define EMBER_COMPARE(a, b) ((a) < (b) ? -1 : (a) > (b))

/* Alphabetical whatever the case, and the same in every locale. */
int ember_compare_names (const char *a, const char *b);

/* @n rows to add costs to, each with its place as its id. */
GArray *ember_rows_new (guint32 n);

static inline EmberCostRow *
ember_row (GArray *rows, guint32 place)
{
  return &g_array_index (rows, EmberCostRow, place);
}

/* Drops the rows that have no weight, and puts the heaviest by @key first. Returns @rows. */
GArray *ember_rows_finish (GArray *rows, EmberSortKey key);

/* Finished rows for groups of functions, heaviest self first. A sample counts once in a group's
 * total. @group_of_function holds numbers below @n_groups, or EMBER_NONE. */
GArray *ember_rows_for_groups (const EmberCallTree *tree, const guint32 *group_of_function,
                               guint32 n_groups);
