#include "ui/marks/marks-view.h"

#include <glib/gi18n.h>

#include "analysis/format.h"
#include "ui/app/widgets.h"
#include "ui/marks/mark-table.h"

struct _EmberMarksView {
  GtkBox parent_instance;

  EmberViewState *state;
  EmberMarkListing listing;
  EmberMarkKindId kind; /* that the spans or the logs are narrowed to, or EMBER_NONE */
  EmberMarkTable *tables[EMBER_N_MARK_LISTINGS];
  GtkToggleButton *buttons[EMBER_N_MARK_LISTINGS];
  GtkStack *stack;
  GtkWidget *search;
  GtkWidget *kind_button;
  GtkWidget *kind_label;
  GtkWidget *hint;
  GtkWidget *count;
};

G_DEFINE_FINAL_TYPE (EmberMarksView, ember_marks_view, GTK_TYPE_BOX)

static const struct {
  const char *title;
  const char *hint;
} pages[EMBER_N_MARK_LISTINGS] = {
  [EMBER_MARKS_SUMMARY] = { N_ ("By Name"), N_ ("Click a name to list its marks") },
  [EMBER_MARKS_SPANS] = { N_ ("Spans"), N_ ("Click a span for its flame graph") },
  [EMBER_MARKS_LOGS] = { N_ ("Logs"), N_ ("Click a line for what ran around it") },
};

static void
show_count (EmberMarksView *self)
{
  gint64 count = ember_mark_table_count (self->tables[self->listing]);
  guint64 n = (guint64) MAX (count, 0);
  g_autofree char *text = g_strdup_printf (self->listing == EMBER_MARKS_LOGS
                                               ? ngettext ("%s line", "%s lines", ember_plural (n))
                                               : ngettext ("%s mark", "%s marks", ember_plural (n)),
                                           ember_format_count (n).text);

  gtk_label_set_text (GTK_LABEL (self->count), count >= 0 ? text : _ ("Listing…"));
}

static void
update (EmberMarksView *self)
{
  ember_mark_table_narrow (self->tables[self->listing], self->kind,
                           gtk_editable_get_text (GTK_EDITABLE (self->search)));
  gtk_stack_set_visible_child (self->stack, GTK_WIDGET (self->tables[self->listing]));
  gtk_widget_set_visible (self->kind_button, self->kind != EMBER_NONE);
  gtk_label_set_text (GTK_LABEL (self->hint), _ (pages[self->listing].hint));
  show_count (self);
}

static void
on_toggled (EmberMarksView *self, GtkToggleButton *button)
{
  for (EmberMarkListing listing = 0; listing < EMBER_N_MARK_LISTINGS; listing++)
    if (button == self->buttons[listing] && gtk_toggle_button_get_active (button) &&
        listing != self->listing) {
      self->listing = listing;
      self->kind = EMBER_NONE;
      update (self);
    }
}

static void
show_all_kinds (EmberMarksView *self)
{
  self->kind = EMBER_NONE;
  update (self);
  gtk_widget_grab_focus (GTK_WIDGET (self));
}

static void
show_kind (EmberMarksView *self, const EmberProfile *profile, guint mark)
{
  g_autofree char *name =
      ember_mark_entry_format (profile, &(EmberMarkEntry){ .mark = mark }, EMBER_MARK_NAME);
  g_autofree char *action = g_strdup_printf (_ ("List more than %s"), name);

  self->kind = profile->marks.kind[mark];
  self->listing = profile->mark_kinds[self->kind].level == EMBER_LEVEL_NONE ? EMBER_MARKS_SPANS
                                                                            : EMBER_MARKS_LOGS;
  gtk_label_set_text (GTK_LABEL (self->kind_label), name);
  gtk_widget_set_tooltip_text (self->kind_button, action);
  ember_widget_set_accessible_name (self->kind_button, action);
  gtk_toggle_button_set_active (self->buttons[self->listing], TRUE);
  update (self);
  gtk_widget_grab_focus (GTK_WIDGET (self));
}

static void
show_flame_graph (EmberMarksView *self, const EmberProfile *profile, guint mark)
{
  g_autoptr (EmberQuery) query =
      ember_mark_follow (profile, mark, ember_view_state_get_query (self->state));

  gtk_widget_activate_action (GTK_WIDGET (self), "capture.view", "s", "flame");
  ember_view_state_set_query (self->state, query);
}

static gboolean
ember_marks_view_grab_focus (GtkWidget *widget)
{
  EmberMarksView *self = EMBER_MARKS_VIEW (widget);

  return gtk_widget_grab_focus (GTK_WIDGET (self->tables[self->listing])) ||
         gtk_widget_grab_focus (GTK_WIDGET (self->buttons[self->listing]));
}

static void
on_search_stopped (EmberMarksView *self)
{
  gtk_editable_set_text (GTK_EDITABLE (self->search), "");
  gtk_widget_grab_focus (GTK_WIDGET (self));
}

static GtkWidget *
build_switcher (EmberMarksView *self)
{
  GtkWidget *box = gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 0);

  gtk_widget_add_css_class (box, "linked");
  for (guint i = 0; i < EMBER_N_MARK_LISTINGS; i++) {
    self->buttons[i] = g_object_new (GTK_TYPE_TOGGLE_BUTTON, "label", _ (pages[i].title), "group",
                                     self->buttons[0], "active", i == 0, NULL);
    g_signal_connect_swapped (self->buttons[i], "toggled", G_CALLBACK (on_toggled), self);
    gtk_box_append (GTK_BOX (box), GTK_WIDGET (self->buttons[i]));
  }
  return box;
}

static GtkWidget *
build_kind_button (EmberMarksView *self)
{
  GtkWidget *box = gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 4);

  self->kind_label = ember_label_new ("", PANGO_ELLIPSIZE_END, NULL);
  gtk_box_append (GTK_BOX (box), self->kind_label);
  gtk_box_append (GTK_BOX (box), gtk_image_new_from_icon_name ("window-close-symbolic"));
  self->kind_button = g_object_new (GTK_TYPE_BUTTON, "child", box, NULL);
  g_signal_connect_swapped (self->kind_button, "clicked", G_CALLBACK (show_all_kinds), self);
  return self->kind_button;
}

static void
ember_marks_view_finalize (GObject *object)
{
  g_object_unref (EMBER_MARKS_VIEW (object)->state);
  G_OBJECT_CLASS (ember_marks_view_parent_class)->finalize (object);
}

static void
ember_marks_view_class_init (EmberMarksViewClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = ember_marks_view_finalize;
  GTK_WIDGET_CLASS (klass)->grab_focus = ember_marks_view_grab_focus;
}

static void
ember_marks_view_init (EmberMarksView *self)
{
  GtkBox *bar = GTK_BOX (gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 9));

  self->kind = EMBER_NONE;
  self->stack = GTK_STACK (gtk_stack_new ());
  self->hint = ember_label_new ("", PANGO_ELLIPSIZE_END, "dim-label");
  self->count = ember_label_new ("", PANGO_ELLIPSIZE_NONE, "numeric");
  self->search = g_object_new (GTK_TYPE_SEARCH_ENTRY, "placeholder-text", _ ("Search marks"),
                               "max-width-chars", 12, NULL);
  ember_widget_set_accessible_name (self->search, _ ("Search marks"));
  g_signal_connect_swapped (self->search, "changed", G_CALLBACK (update), self);
  g_signal_connect_swapped (self->search, "stop-search", G_CALLBACK (on_search_stopped), self);
  g_signal_connect_swapped (self->search, "activate", G_CALLBACK (gtk_widget_grab_focus), self);

  gtk_widget_add_css_class (GTK_WIDGET (bar), "view-bar");
  gtk_widget_set_hexpand (self->hint, TRUE);
  gtk_box_append (bar, build_switcher (self));
  gtk_box_append (bar, self->search);
  gtk_box_append (bar, build_kind_button (self));
  gtk_box_append (bar, self->hint);
  gtk_box_append (bar, self->count);
  gtk_orientable_set_orientation (GTK_ORIENTABLE (self), GTK_ORIENTATION_VERTICAL);
  gtk_box_append (GTK_BOX (self), GTK_WIDGET (bar));
  gtk_box_append (GTK_BOX (self), GTK_WIDGET (self->stack));
}

GtkWidget *
ember_marks_view_new (EmberViewState *state)
{
  EmberMarksView *self = g_object_new (EMBER_TYPE_MARKS_VIEW, NULL);

  self->state = g_object_ref (state);
  for (EmberMarkListing listing = 0; listing < EMBER_N_MARK_LISTINGS; listing++) {
    EmberMarkTable *table = self->tables[listing] = ember_mark_table_new (state, listing);

    g_signal_connect_object (
        table, "chosen", G_CALLBACK (listing == EMBER_MARKS_SUMMARY ? show_kind : show_flame_graph),
        self, G_CONNECT_SWAPPED);
    g_signal_connect_object (table, "listed", G_CALLBACK (show_count), self, G_CONNECT_SWAPPED);
    gtk_stack_add_child (self->stack, GTK_WIDGET (table));
  }
  ember_stack_conceal_covered_pages (self->stack);
  update (self);
  return GTK_WIDGET (self);
}
