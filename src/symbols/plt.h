/* The stubs through which a binary calls other libraries. Private to this module. */
#pragma once

#include "symbols/ranges.h"
#include "symbols/symbol-table.h"

typedef struct _EmberPlt EmberPlt;

gboolean ember_section_is_plt (const char *name);

/* @elf and @symbols outlive it. */
EmberPlt *ember_plt_new (Elf *elf, EmberSymbolTable *symbols);
void ember_plt_free (EmberPlt *plt);

/* The symbol that the stub at @address leads to, or NULL. */
const char *ember_plt_find (const EmberPlt *plt, guint64 address);
/* The extent of that stub, or NULL. */
const EmberRange *ember_plt_find_stub (const EmberPlt *plt, guint64 address);

/* The symbol whose address the loader stores at @address, or NULL. */
const char *ember_plt_find_slot (const EmberPlt *plt, guint64 address);
