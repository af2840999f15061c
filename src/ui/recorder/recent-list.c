#include "ui/recorder/recent-list.h"

#include <glib/gi18n.h>
#include <glib/gstdio.h>

#include "analysis/format.h"
#include "ui/app/settings.h"
#include "ui/app/widgets.h"

typedef struct {
  char *path;
  guint64 size;
  gint64 modified_s;
} Recent;

struct _EmberRecentList {
  AdwBin parent_instance;

  GtkStack *stack;
  GtkListBox *list;
  GCancellable *checking;
};

G_DEFINE_FINAL_TYPE (EmberRecentList, ember_recent_list, ADW_TYPE_BIN)

static void
recent_clear (gpointer data)
{
  g_free (((Recent *) data)->path);
}

/* A file may lie on a mount that does not answer. */
static void
check_on_worker (GTask *task, gpointer source, gpointer paths, GCancellable *cancellable)
{
  GArray *found = g_array_new (FALSE, FALSE, sizeof (Recent));

  g_array_set_clear_func (found, recent_clear);
  for (char **path = paths; *path != NULL; path++) {
    GStatBuf file;

    if (g_stat (*path, &file) == 0 && S_ISREG (file.st_mode)) {
      Recent recent = { g_strdup (*path), (guint64) file.st_size, file.st_mtime };

      g_array_append_val (found, recent);
    }
  }
  g_task_return_pointer (task, found, (GDestroyNotify) g_array_unref);
}

static char *
describe_date (gint64 time_s)
{
  g_autoptr (GDateTime) then = g_date_time_new_from_unix_local (time_s);
  g_autoptr (GDateTime) now = g_date_time_new_now_local ();

  if (then == NULL)
    return g_strdup ("");
  if (g_date_time_get_year (then) != g_date_time_get_year (now))
    /* Translators: a date in an earlier year, as in g_date_time_format(). */
    return g_date_time_format (then, _ ("%-d %b %Y"));
  if (g_date_time_get_day_of_year (then) != g_date_time_get_day_of_year (now))
    /* Translators: a date in this year, as in g_date_time_format(). */
    return g_date_time_format (then, _ ("%-d %b"));
  /* Translators: a time today, as in g_date_time_format(). */
  return g_date_time_format (then, _ ("%H:%M"));
}

static void
add_line (GtkGrid *grid, int line, GtkWidget *start, const char *end_text)
{
  GtkWidget *end = ember_label_new (end_text, PANGO_ELLIPSIZE_NONE, "detail");

  gtk_widget_set_hexpand (start, TRUE);
  gtk_widget_set_halign (end, GTK_ALIGN_END);
  gtk_grid_attach (grid, start, 0, line, 1, 1);
  gtk_grid_attach (grid, end, 1, line, 1, 1);
}

GtkWidget *
ember_recent_row_new (const char *path, const char *name, gint64 modified_s, const char *detail,
                      const char *figure)
{
  g_autofree char *date = describe_date (modified_s);
  GtkGrid *grid = g_object_new (GTK_TYPE_GRID, "column-spacing", 12, "row-spacing", 2, "margin-top",
                                8, "margin-bottom", 8, NULL);
  GtkWidget *row =
      g_object_new (GTK_TYPE_LIST_BOX_ROW, "child", grid, "action-target",
                    g_variant_new_bytestring (path), "action-name", "win.open-path", NULL);
  GtkWidget *label = ember_label_new (name, PANGO_ELLIPSIZE_MIDDLE, NULL);

  gtk_label_set_max_width_chars (GTK_LABEL (label), 1);
  add_line (grid, 0, label, date);
  add_line (grid, 1, ember_label_new (detail, PANGO_ELLIPSIZE_START, "detail"), figure);
  ember_widget_set_accessible_name (row, name);
  return row;
}

static GtkWidget *
make_row (const Recent *recent)
{
  g_autofree char *name = g_filename_display_basename (recent->path);
  g_autofree char *parent = g_path_get_dirname (recent->path);
  g_autofree char *folder = ember_path_for_display (parent);
  g_autofree char *whole = ember_path_for_display (recent->path);
  GtkWidget *row = ember_recent_row_new (recent->path, name, recent->modified_s, folder,
                                         ember_format_weight (recent->size, EMBER_UNIT_BYTES).text);

  gtk_widget_set_tooltip_text (row, whole);
  return row;
}

static void
on_checked (GObject *source, GAsyncResult *result, gpointer data)
{
  EmberRecentList *self = EMBER_RECENT_LIST (source);
  g_autoptr (GArray) found = g_task_propagate_pointer (G_TASK (result), NULL);
  GtkListBoxRow *old;

  if (found == NULL)
    return;
  while ((old = gtk_list_box_get_row_at_index (self->list, 0)) != NULL)
    gtk_list_box_remove (self->list, GTK_WIDGET (old));
  for (guint i = 0; i < found->len; i++)
    gtk_list_box_append (self->list, make_row (&g_array_index (found, Recent, i)));
  gtk_stack_set_visible_child_name (self->stack, found->len > 0 ? "list" : "empty");
}

static void
refresh (EmberRecentList *self)
{
  g_autoptr (GTask) task = NULL;
  GStrv paths;

  g_cancellable_cancel (self->checking);
  g_clear_object (&self->checking);
  if (!gtk_widget_get_mapped (GTK_WIDGET (self)))
    return;

  g_settings_get (ember_settings_get (), EMBER_SETTING_RECENT, "^aay", &paths);
  self->checking = g_cancellable_new ();
  task = g_task_new (self, self->checking, on_checked, NULL);
  g_task_set_task_data (task, paths, (GDestroyNotify) g_strfreev);
  g_task_run_in_thread (task, check_on_worker);
}

static void
ember_recent_list_class_init (EmberRecentListClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  gtk_widget_class_set_template_from_resource (widget_class,
                                               EMBER_RESOURCE ("recorder/recent-list.ui"));
  gtk_widget_class_bind_template_child (widget_class, EmberRecentList, stack);
  gtk_widget_class_bind_template_child (widget_class, EmberRecentList, list);
}

static void
ember_recent_list_init (EmberRecentList *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  ember_stack_conceal_covered_pages (self->stack);
  g_signal_connect_after (self, "map", G_CALLBACK (refresh), NULL);
  g_signal_connect_after (self, "unmap", G_CALLBACK (refresh), NULL);
  g_signal_connect_object (ember_settings_get (), "changed::" EMBER_SETTING_RECENT,
                           G_CALLBACK (refresh), self, G_CONNECT_SWAPPED);
}
