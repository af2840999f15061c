#include "ui/recorder/unsaved-list.h"

#include <glib/gi18n.h>

#include "analysis/format.h"
#include "document/unsaved.h"
#include "ui/app/compat.h"
#include "ui/app/widgets.h"
#include "ui/model/wording.h"
#include "ui/recorder/recent-list.h"

#define TITLE_ROOM 200

struct _EmberUnsavedList {
  AdwBin parent_instance;

  GtkWidget *content;
  GtkListBox *list;
  GCancellable *checking;
  GArray *shown;   /* of EmberAbandoned, by row; or NULL */
  char *to_delete; /* while that is asked */
};

G_DEFINE_FINAL_TYPE (EmberUnsavedList, ember_unsaved_list, ADW_TYPE_BIN)

static void refresh (EmberUnsavedList *self);

static char *
describe_target (const EmberAbandoned *abandoned)
{
  g_autofree char *title =
      abandoned->summary != NULL ? ember_describe_target (abandoned->summary) : NULL;
  g_autofree char *valid =
      title != NULL ? g_utf8_make_valid (title, -1) : g_filename_display_basename (abandoned->path);

  return ember_cut_middle (g_strdelimit (valid, "\r\n", ' '), TITLE_ROOM);
}

static void
on_delete_answered (gpointer owner, EmberAnswer answer)
{
  EmberUnsavedList *self = owner;
  g_autofree char *path = g_steal_pointer (&self->to_delete);
  g_autoptr (GError) error = NULL;

  if (answer == EMBER_ANSWER_DISCARD && !ember_unsaved_delete (path, &error))
    ember_show_error (owner, _ ("Could Not Delete"), error->message);
  refresh (self);
}

static void
ask_to_delete (EmberUnsavedList *self, GtkWidget *button)
{
  GtkListBoxRow *row = GTK_LIST_BOX_ROW (gtk_widget_get_ancestor (button, GTK_TYPE_LIST_BOX_ROW));
  const EmberAbandoned *abandoned =
      &g_array_index (self->shown, EmberAbandoned, gtk_list_box_row_get_index (row));
  g_autofree char *title = describe_target (abandoned);
  g_autofree char *body =
      g_strdup_printf (_ ("The recording of “%s” would be lost for good."), title);

  g_free (self->to_delete);
  self->to_delete = g_strdup (abandoned->path);
  ember_ask_to_save (GTK_WIDGET (self), _ ("Delete the Recording?"), body, _ ("_Delete"), NULL,
                     on_delete_answered);
}

static GtkWidget *
make_row (EmberUnsavedList *self, const EmberAbandoned *abandoned)
{
  const EmberProfile *summary = abandoned->summary;
  g_autofree char *title = describe_target (abandoned);
  GtkWidget *row = ember_recent_row_new (
      abandoned->path, title, abandoned->modified_s,
      summary == NULL     ? _ ("Cannot be read")
      : summary->complete ? _ ("Finished")
                          : _ ("Interrupted"),
      summary != NULL ? ember_format_duration (summary->duration_ns).text : "");
  GtkWidget *button =
      g_object_new (GTK_TYPE_BUTTON, "icon-name", "user-trash-symbolic", "has-frame", FALSE,
                    "valign", GTK_ALIGN_CENTER, "tooltip-text", _ ("Delete"), NULL);

  gtk_widget_set_tooltip_text (row, title);
  ember_widget_set_accessible_name (button, _ ("Delete"));
  g_signal_connect_swapped (button, "clicked", G_CALLBACK (ask_to_delete), self);
  gtk_grid_attach (GTK_GRID (gtk_list_box_row_get_child (GTK_LIST_BOX_ROW (row))), button, 2, 0, 1,
                   2);
  return row;
}

static gboolean
are_same_files (const GArray *a, const GArray *b)
{
  gboolean same = a->len == b->len;

  for (guint i = 0; same && i < a->len; i++)
    same = g_str_equal (g_array_index (a, EmberAbandoned, i).path,
                        g_array_index (b, EmberAbandoned, i).path);
  return same;
}

static void
on_checked (GObject *source, GAsyncResult *result, gpointer data)
{
  EmberUnsavedList *self = EMBER_UNSAVED_LIST (source);
  g_autoptr (GArray) found = g_task_propagate_pointer (G_TASK (result), NULL);
  GtkListBoxRow *old;

  /* New rows would lose the click that has just made the window active. */
  if (found == NULL || (self->shown != NULL && are_same_files (found, self->shown)))
    return;
  while ((old = gtk_list_box_get_row_at_index (self->list, 0)) != NULL)
    gtk_list_box_remove (self->list, GTK_WIDGET (old));
  for (guint i = 0; i < found->len; i++)
    gtk_list_box_append (self->list, make_row (self, &g_array_index (found, EmberAbandoned, i)));
  gtk_widget_set_visible (self->content, found->len > 0);
  g_clear_pointer (&self->shown, g_array_unref);
  self->shown = g_steal_pointer (&found);
}

static void
check_on_worker (GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  g_task_return_pointer (task, ember_unsaved_list_abandoned (), (GDestroyNotify) g_array_unref);
}

static void
refresh (EmberUnsavedList *self)
{
  g_autoptr (GTask) task = NULL;

  g_cancellable_cancel (self->checking);
  g_clear_object (&self->checking);
  if (!gtk_widget_get_mapped (GTK_WIDGET (self)))
    return;

  self->checking = g_cancellable_new ();
  task = g_task_new (self, self->checking, on_checked, NULL);
  g_task_run_in_thread (task, check_on_worker);
}

/* Meanwhile another window may have died, or have taken one. */
static void
watch_window (EmberUnsavedList *self)
{
  g_signal_connect_object (gtk_widget_get_root (GTK_WIDGET (self)), "notify::is-active",
                           G_CALLBACK (refresh), self, G_CONNECT_SWAPPED);
}

static void
ember_unsaved_list_finalize (GObject *object)
{
  EmberUnsavedList *self = EMBER_UNSAVED_LIST (object);

  g_clear_pointer (&self->shown, g_array_unref);
  g_free (self->to_delete);
  G_OBJECT_CLASS (ember_unsaved_list_parent_class)->finalize (object);
}

static void
ember_unsaved_list_class_init (EmberUnsavedListClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = ember_unsaved_list_finalize;
  gtk_widget_class_set_template_from_resource (widget_class,
                                               EMBER_RESOURCE ("recorder/unsaved-list.ui"));
  gtk_widget_class_bind_template_child (widget_class, EmberUnsavedList, content);
  gtk_widget_class_bind_template_child (widget_class, EmberUnsavedList, list);
}

static void
ember_unsaved_list_init (EmberUnsavedList *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  g_signal_connect_after (self, "realize", G_CALLBACK (watch_window), NULL);
  g_signal_connect_after (self, "map", G_CALLBACK (refresh), NULL);
  g_signal_connect_after (self, "unmap", G_CALLBACK (refresh), NULL);
}
