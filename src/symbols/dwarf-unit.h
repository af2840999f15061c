/* Where the functions, inlined calls and lines of one compilation unit lie. It gives no names and
 * writes to nothing shared, so units of different libdw handles can be read at the same time.
 * Private to this module. */
#pragma once

#include "symbols/dwarf-lines.h"

typedef struct {
  Dwarf_Die die;
  guint64 entry; /* where its first part starts */
  guint32 root;  /* its node, or EMBER_NONE until an address falls into it */
} EmberSubprogram;

typedef struct {
  Dwarf_Die die;  /* has the line table */
  Dwarf_Die body; /* has the functions: another entry only if the unit is split */
  gboolean whole; /* FALSE if its .dwo file is missing */
  GArray *subprograms;
  EmberLineRows *lines;
  gboolean is_introduced; /* for its reader to set */

  EmberRanges ranges; /* values are indices of subprograms */
  GArray *nodes;
  GArray *spans;
} EmberUnitIndex;

/* @die is a unit of the file @path, in which no code lies below @code_start. */
EmberUnitIndex *ember_unit_index_new (Dwarf_Die *die, const char *path, guint64 code_start);
void ember_unit_index_free (EmberUnitIndex *unit);

/* The function that holds @address, or NULL. Reads what was inlined into it, the first time. */
EmberSubprogram *ember_unit_index_find (EmberUnitIndex *unit, guint64 address);

/* Moves @node, at first a subprogram's root, to the call inlined into it that holds @address, and
 * returns that; or NULL. */
Dwarf_Die *ember_unit_index_descend (EmberUnitIndex *unit, guint32 *node, guint64 address);
