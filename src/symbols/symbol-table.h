/* The function symbols of one binary, gathered from all of its tables. Private to this module. */
#pragma once

#include <gelf.h>

#include "symbols/sink.h"

typedef struct {
  guint64 start;
  guint64 size;     /* 0 where assembly code does not say */
  const char *name; /* as in the table */
  const char *file; /* of a static function, where the table says; or NULL */
  guint32 rank;     /* among aliases, the lowest wins */
  gboolean exported;
  EmberFunctionId function; /* EMBER_NONE until it is asked for */
} EmberSymbol;

typedef struct _EmberSymbolTable EmberSymbolTable;

/* Reads .symtab, .dynsym and MiniDebugInfo. Either file may be NULL; both outlive the table. */
EmberSymbolTable *ember_symbol_table_new (Elf *binary, Elf *debug_file);
void ember_symbol_table_free (EmberSymbolTable *table);

/* Whether it has the functions that are not exported, too. */
gboolean ember_symbol_table_is_full (const EmberSymbolTable *table);

/* The symbol that holds @address, or NULL. Of aliases, the one that a programmer would write. */
EmberSymbol *ember_symbol_table_find (EmberSymbolTable *table, guint64 address);
/* The symbol without a size that @address follows, if no other comes between; or NULL. */
EmberSymbol *ember_symbol_table_find_label (EmberSymbolTable *table, guint64 address);
/* Where the last symbol before @address ends, or 0. */
guint64 ember_symbol_table_find_end_before (const EmberSymbolTable *table, guint64 address);
/* Where the first symbol after @address starts, or G_MAXUINT64. */
guint64 ember_symbol_table_find_start_after (const EmberSymbolTable *table, guint64 address);

/* What to show for the symbol @name: demangled, and public if @name is an internal alias. */
char *ember_symbol_table_present (const EmberSymbolTable *table, const char *name);

/* The function of @symbol: the same for all parts and copies of one function. */
EmberFunctionId ember_symbol_table_get_function (EmberSymbolTable *table, EmberSymbol *symbol,
                                                 const EmberSink *sink);
