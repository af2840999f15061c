/* The MD5s of source files in a DWARF 5 line table, which libdw skips. Private to this module. */
#pragma once

#include "symbols/reader.h"

/* The 16 bytes for the file @index of the table at which @reader stands; or NULL. */
const guint8 *ember_line_table_find_checksum (EmberReader reader, guint64 index);
