/* The line table of one unit of DWARF. Private to this module.
 *
 * Not libdw's reader, which skips checksums, mixes the rows of discarded code with the others, and
 * takes several times the time and memory. */
#pragma once

#include <elfutils/libdw.h>

#include "symbols/ranges.h"

/* Its strings belong to the handle of the unit. */
typedef struct {
  const char *directory; /* or NULL */
  const char *name;      /* or NULL, if there is no such file */
  const guint8 *md5;     /* or NULL */
} EmberLineFile;

/* EmberLineFiles, by the numbers that rows and entries of @unit use. Empty if it has no table. */
GArray *ember_line_files_read (Dwarf_Die *unit);

typedef struct {
  guint64 address;
  guint32 file;
  guint32 line; /* or 0 */
} EmberLineRow;

typedef struct _EmberLineRows EmberLineRows;

/* Leaves out code that starts below @code_start, where linkers move what they discard. */
EmberLineRows *ember_line_rows_read (Dwarf_Die *unit, guint64 code_start);
void ember_line_rows_free (EmberLineRows *rows);

/* The row that holds for @address, or NULL. */
const EmberLineRow *ember_line_rows_find (const EmberLineRows *rows, guint64 address);
