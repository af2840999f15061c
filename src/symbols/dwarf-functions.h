/* Which function and which source file an entry of DWARF stands for. Private to this module. */
#pragma once

#include "symbols/dwarf-spelling.h"
#include "symbols/symbol-table.h"

typedef struct _EmberDwarfFunctions EmberDwarfFunctions;

/* Both arguments outlive it. */
EmberDwarfFunctions *ember_dwarf_functions_new (EmberSymbolTable *symbols, const EmberSink *sink);
void ember_dwarf_functions_free (EmberDwarfFunctions *self);

/* Notes where @subprogram begins, so that its inlined copies can go by its symbol too. */
void ember_dwarf_functions_add_entry (EmberDwarfFunctions *self, Dwarf_Die *subprogram,
                                      guint64 address);

/* Notes that the unit @split has its files in the line table of @skeleton, which outlives this. */
void ember_dwarf_functions_add_skeleton (EmberDwarfFunctions *self, const Dwarf_Die *split,
                                         Dwarf_Die *skeleton);

/* The function of a subprogram or an inlined call in @unit, the same for all copies of one
 * function. EMBER_NONE if it has no name. */
EmberFunctionId ember_dwarf_functions_get (EmberDwarfFunctions *self, Dwarf_Die *die,
                                           Dwarf_Die *unit);

/* From where the inlined call @die was made. */
void ember_dwarf_functions_get_call (EmberDwarfFunctions *self, Dwarf_Die *die, EmberFileId *file,
                                     guint32 *line);

/* The file @number of @unit's line table, or EMBER_NONE. It is the same however units spell the way
 * to it. */
EmberFileId ember_dwarf_functions_get_file (EmberDwarfFunctions *self, Dwarf_Die *unit,
                                            guint64 number);

/* The MD5 that @unit's line table has for @file, or NULL. */
const guint8 *ember_dwarf_functions_find_checksum (EmberDwarfFunctions *self, Dwarf_Die *unit,
                                                   EmberFileId file);
