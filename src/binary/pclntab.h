/* The table of functions that Go's runtime keeps for its own stack traces, from Go 1.18 on. */
#pragma once

#include <gelf.h>
#include <glib.h>

typedef struct {
  const guint8 *bytes; /* belong to the Elf */
  gsize size;
  guint64 address; /* of the table itself */
  gboolean since_1_20;
  guint instruction_size;
  guint word_size;
  guint64 n_functions;
  guint64 text; /* where Go's code starts; 0 if that is left to a relocation or to the runtime */

  /* Offsets of its parts. */
  guint64 names;
  guint64 units;
  guint64 files;
  guint64 programs;
  guint64 functions;
} EmberPclntab;

/* FALSE if @elf, which may be NULL, has no such table. */
gboolean ember_pclntab_read (Elf *elf, EmberPclntab *table);

/* A little-endian number of @size bytes, at most 8; 0 beyond the table. */
guint64 ember_pclntab_get (const EmberPclntab *table, guint64 offset, gsize size);

typedef struct {
  guint64 start; /* addresses */
  guint64 end;
  guint64 record; /* an offset in the table */
} EmberGoFunction;

gboolean ember_pclntab_find_function (const EmberPclntab *table, guint64 address,
                                      EmberGoFunction *function);

/* The value that one of @function's programs gives for @address; negative where it has none. */
gint32 ember_pclntab_run_program (const EmberPclntab *table, const EmberGoFunction *function,
                                  guint64 program, guint64 address);
