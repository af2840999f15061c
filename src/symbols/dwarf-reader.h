/* Functions, inlined functions and lines from one file's DWARF. A compilation unit is parsed when
 * an address first falls into it. Private to this module. */
#pragma once

#include "binary/binary.h"
#include "symbols/symbol-table.h"

typedef struct _EmberDwarf EmberDwarf;

/* NULL if @file has no DWARF. @shared_file is dwz's, or NULL. No code lies below @code_start. All
 * arguments outlive the result. */
EmberDwarf *ember_dwarf_new (const EmberBinary *file, const EmberBinary *shared_file,
                             guint64 code_start, EmberSymbolTable *symbols, const EmberSink *sink);
void ember_dwarf_free (EmberDwarf *self);

/* Parses the units that these addresses fall into, on several threads if that pays. Naming them is
 * quicker then, and gives the same. */
void ember_dwarf_read_ahead (EmberDwarf *self, const guint64 *addresses, gsize n,
                             GCancellable *cancellable);

/* Appends at least one EmberLocation to the empty @chain, outermost first. The function of the
 * first is EMBER_NONE if DWARF does not name it. Returns whether the address was described in full.
 */
gboolean ember_dwarf_name (EmberDwarf *self, guint64 address, GArray *chain);

/* The MD5 of the source file @path, as the unit with the code at @address has it; or NULL. */
const guint8 *ember_dwarf_find_checksum (EmberDwarf *self, guint64 address, const char *path);
