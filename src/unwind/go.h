/* Rules from the function table that every Go program has, stripped or not, since Go 1.18. Unlike
 * Go's .debug_frame, it tells which functions are roots and which switch stacks. */
#pragma once

#include "unwind/arch.h"

typedef struct _EmberGoTable EmberGoTable;

/* NULL if there is no such table. @elf must outlive the result. Free it with g_free(). */
EmberGoTable *ember_go_table_new (const EmberArchInfo *arch, Elf *elf);

/* FALSE, leaving @rule alone, if @address is not in Go code. */
gboolean ember_go_table_find_rule (const EmberGoTable *table, guint64 address, EmberRule *rule);
