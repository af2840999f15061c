/* Where the cost of a query, or of some functions within it, falls. Each call returns only rows
 * that have weight, heaviest first, and the same whether or not the tree is inverted or grouped. */
#pragma once

#include "analysis/functions.h"

/* EmberCostRows by self. A row's id is one of the module's functions, whose module_name names the
 * row: the kernel's modules are rows of their own. A sample counts once in a module's total. */
GArray *ember_breakdown_by_module (const EmberCallTree *tree);

typedef enum {
  EMBER_BY_PROCESS, /* a row's id is an EmberProcessId */
  EMBER_BY_THREAD,  /* an EmberThreadId */
  EMBER_BY_CPU,     /* an EmberCpu, which may be EMBER_NO_CPU */
} EmberBreakdownKey;

/* EmberCostRows by total. With @functions, a row's total is the weight of the samples that have one
 * of them on the stack, and its self of those that end in one. With NULL, both are all its weight.
 * For one function, pass &(EmberIdSet){ &function, 1 }. */
GArray *ember_breakdown (const EmberCallTree *tree, EmberBreakdownKey key,
                         const EmberIdSet *functions);

/* One row, with no id, for @functions taken as one. */
EmberCostRow ember_breakdown_sum (const EmberCallTree *tree, const EmberIdSet *functions);

typedef struct {
  EmberFileId file; /* EMBER_NONE in the one row for the code that has no line */
  guint32 line;     /* or 0 */
  guint64 self;
  guint64 total; /* with what the line calls, inlined or not */
} EmberLineRow;

/* EmberLineRows for the source lines of @functions, by total. */
GArray *ember_breakdown_by_line (const EmberCallTree *tree, const EmberIdSet *functions);
