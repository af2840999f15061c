/* The report's table of functions, which is the same either way up. */
#include "export/formats.h"
#include "export/sheets/views.h"

void
ember_export_write_csv (const EmberExport *export, FILE *out)
{
  g_autoptr (EmberQuery) upright = ember_query_with_inverted (export->query, FALSE);
  g_autoptr (EmberCallTree) tree = ember_export_build_tree (export, upright);

  if (tree == NULL)
    return;

  g_autoptr (EmberSheet) sheet = ember_view_functions (&(EmberViewRequest){ .tree = tree });
  ember_sheet_print_csv (sheet, out);
}
