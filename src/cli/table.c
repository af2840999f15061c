#include "cli/table.h"

#include <string.h>

#include "analysis/text.h"
#include "cli/output.h"

/* A wider cell pushes the rest of its own row aside, rather than every row. */
#define MAX_COLUMN_WIDTH 40

struct _EmberTable {
  char *alignments;
  gsize n_columns;
  gsize *widths;
  GPtrArray *cells;
};

EmberTable *
ember_table_new (const char *alignments)
{
  EmberTable *table = g_new (EmberTable, 1);

  table->alignments = g_strdup (alignments);
  table->n_columns = strlen (alignments);
  table->widths = g_new0 (gsize, table->n_columns);
  table->cells = g_ptr_array_new_with_free_func (g_free);
  return table;
}

void
ember_table_free (EmberTable *table)
{
  g_free (table->alignments);
  g_free (table->widths);
  g_ptr_array_unref (table->cells);
  g_free (table);
}

void
ember_table_add (EmberTable *table, const char *text)
{
  char *cell = ember_text_printable (text);
  gsize *widest = &table->widths[table->cells->len % table->n_columns];
  gsize width = ember_text_width (cell);

  if (width > *widest && width <= MAX_COLUMN_WIDTH)
    *widest = width;
  g_ptr_array_add (table->cells, cell);
}

void
ember_table_print (const EmberTable *table, const char *indent, FILE *out)
{
  g_autoptr (GString) line = g_string_new (NULL);

  for (guint i = 0; i < table->cells->len; i++) {
    const char *cell = table->cells->pdata[i];
    gsize column = i % table->n_columns;
    int padding =
        (int) (table->widths[column] - MIN (table->widths[column], ember_text_width (cell)));
    gboolean right = table->alignments[column] == 'r';

    g_string_append_printf (line, "%*s%s%*s  ", right ? padding : 0, "", cell, right ? 0 : padding,
                            "");
    if (column + 1 == table->n_columns) {
      fprintf (out, "%s%s\n", indent, g_strchomp (line->str));
      g_string_truncate (line, 0);
    }
  }
}
