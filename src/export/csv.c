/* The table of functions, which is the same either way up. */
#include "analysis/functions.h"
#include "export/formats.h"
#include "export/quoting.h"

void
ember_export_write_csv (const EmberExport *export, FILE *out)
{
  g_autoptr (EmberQuery) upright = ember_query_with_inverted (export->query, FALSE);
  g_autoptr (EmberCallTree) tree = ember_export_build_tree (export, upright);

  if (tree == NULL)
    return;

  g_autoptr (EmberFunctionCosts) costs = ember_function_costs_new (tree);
  g_autoptr (GArray) rows = ember_function_costs_sort (costs, EMBER_SORT_SELF, TRUE);

  fputs ("name,self,total,module\n", out);
  for (guint i = 0; i < rows->len && ember_export_goes_on (export, out); i++) {
    const EmberCostRow *row = &g_array_index (rows, EmberCostRow, i);
    const EmberFunction *function = &tree->profile->names->functions[row->id];

    ember_print_csv_text (out, function->name);
    fprintf (out, ",%" G_GUINT64_FORMAT ",%" G_GUINT64_FORMAT ",", row->self, row->total);
    ember_print_csv_text (out, function->module_name);
    fputc ('\n', out);
  }
}
