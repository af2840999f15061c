/* Rules from the function table that every Go program has, stripped or not, since Go 1.18. Unlike
 * Go's .debug_frame, it tells which functions are roots and which switch stacks. */
#pragma once

#include "unwind/arch.h"

typedef struct _EmberGoFrames EmberGoFrames;

/* NULL if there is no such table. @elf must outlive the result. Free it with g_free(). */
EmberGoFrames *ember_go_frames_new (const EmberArchInfo *arch, Elf *elf);

/* FALSE, leaving @rule alone, if @address is not in Go code. */
gboolean ember_go_frames_find_rule (const EmberGoFrames *table, guint64 address, EmberRule *rule);
