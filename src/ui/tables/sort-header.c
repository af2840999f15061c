#include "ui/tables/sort-header.h"

/* Before GTK 4.10 the view tells its sort column only by sorting. So each column's sorter sorts
 * nothing, and signs the first item that it is given. */
static int
sign_item (gconstpointer a, gconstpointer b, gpointer key)
{
  g_object_set_data ((gpointer) a, "column", key);
  return -1;
}

void
ember_column_make_sortable (GtkColumnViewColumn *column, guint key)
{
  g_autoptr (GtkSorter) sorter =
      GTK_SORTER (gtk_custom_sorter_new (sign_item, GUINT_TO_POINTER (key), NULL));

  gtk_column_view_column_set_sorter (column, sorter);
}

guint
ember_column_view_get_sort (GtkColumnView *view, gboolean *descending)
{
  g_autoptr (GObject) a = g_object_new (G_TYPE_OBJECT, NULL);
  g_autoptr (GObject) b = g_object_new (G_TYPE_OBJECT, NULL);

  *descending = gtk_sorter_compare (gtk_column_view_get_sorter (view), a, b) == GTK_ORDERING_LARGER;
  return GPOINTER_TO_UINT (g_object_get_data (a, "column"));
}
