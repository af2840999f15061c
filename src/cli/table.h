/* Text in aligned columns. */
#pragma once

#include <glib.h>
#include <stdio.h>

typedef struct _EmberTable EmberTable;

/* @alignments has an "l" or an "r" for each column. */
EmberTable *ember_table_new (const char *alignments);
void ember_table_free (EmberTable *table);

/* Adds the next cell, row by row. The text may be untrusted. */
void ember_table_add (EmberTable *table, const char *text);

void ember_table_print (const EmberTable *table, const char *indent, FILE *out);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (EmberTable, ember_table_free)
