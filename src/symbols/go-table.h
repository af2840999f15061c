/* The table of functions, lines and inlined calls that Go's runtime keeps for its own stack traces,
 * and that stripping therefore leaves. Go 1.18 and later, 64-bit. Private to this module. */
#pragma once

#include <libelf.h>

#include "symbols/sink.h"

typedef struct _EmberGoTable EmberGoTable;

/* NULL if @elf, which may be NULL, has none. Both arguments outlive the table. */
EmberGoTable *ember_go_table_new (Elf *elf, const EmberSink *sink);
void ember_go_table_free (EmberGoTable *self);

/* Appends EmberLocations to the empty @chain, outermost first. FALSE if @address is not Go's. */
gboolean ember_go_table_name (EmberGoTable *self, guint64 address, GArray *chain);

gboolean ember_go_table_find_extent (const EmberGoTable *self, guint64 address, guint64 *start,
                                     guint64 *end);
