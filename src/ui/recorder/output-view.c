#include "ui/recorder/output-view.h"

#include <glib/gi18n.h>

#include "ui/app/widgets.h"

#define MAX_LINES 1000

struct _EmberOutputView {
  AdwBin parent_instance;

  GtkTextView *view;
  GtkTextMark *end;
  GtkAdjustment *scroll;
  double last_value;
  gboolean following;
};

G_DEFINE_FINAL_TYPE (EmberOutputView, ember_output_view, ADW_TYPE_BIN)

/* Only the user scrolls up while the text keeps its length or grows. */
static void
on_scrolled (EmberOutputView *self)
{
  double value = gtk_adjustment_get_value (self->scroll);
  double below =
      gtk_adjustment_get_upper (self->scroll) - gtk_adjustment_get_page_size (self->scroll) - value;

  if (below < 1)
    self->following = TRUE;
  else if (value < self->last_value &&
           (gtk_widget_get_state_flags (GTK_WIDGET (self)) &
            (GTK_STATE_FLAG_PRELIGHT | GTK_STATE_FLAG_FOCUS_WITHIN)) != 0)
    self->following = FALSE;
  self->last_value = value;
}

static void
follow (EmberOutputView *self)
{
  if (self->following)
    gtk_text_view_scroll_to_mark (self->view, self->end, 0, TRUE, 0, 1);
}

/* Applies each "\r" within @text. @replaces tells whether one reaches back before its start. */
static char *
resolve_returns (const char *text, gboolean *replaces)
{
  GString *result = g_string_new (NULL);
  gsize line_start = 0;

  *replaces = FALSE;
  for (const char *at = text; *at != '\0'; at++) {
    if (*at == '\r') {
      *replaces = *replaces || line_start == 0;
      g_string_truncate (result, line_start);
      continue;
    }
    g_string_append_c (result, *at);
    if (*at == '\n')
      line_start = result->len;
  }
  return g_string_free (result, FALSE);
}

static const char *
last_lines (const char *text)
{
  guint n_lines = 0;

  for (const char *at = text + strlen (text); at > text; at--)
    if (at[-1] == '\n' && ++n_lines > MAX_LINES)
      return at - 1;
  return text;
}

void
ember_output_view_append (EmberOutputView *self, const char *text)
{
  GtkTextBuffer *buffer = gtk_text_view_get_buffer (self->view);
  gboolean replaces;
  g_autofree char *resolved = resolve_returns (text, &replaces);
  GtkTextIter start, end;
  int n_surplus;

  gtk_text_buffer_get_end_iter (buffer, &end);
  if (replaces) {
    start = end;
    gtk_text_iter_set_line_offset (&start, 0);
    gtk_text_buffer_delete (buffer, &start, &end);
  }
  gtk_text_buffer_insert (buffer, &end, last_lines (resolved), -1);

  n_surplus = gtk_text_buffer_get_line_count (buffer) - MAX_LINES;
  if (n_surplus > 0) {
    gtk_text_buffer_get_start_iter (buffer, &start);
    gtk_text_buffer_get_iter_at_line (buffer, &end, n_surplus);
    gtk_text_buffer_delete (buffer, &start, &end);
  }
  follow (self);
}

static void
ember_output_view_class_init (EmberOutputViewClass *klass)
{
}

static void
ember_output_view_init (EmberOutputView *self)
{
  GtkWidget *scroller;
  GtkTextBuffer *buffer;
  GtkTextIter end;

  self->view = g_object_new (GTK_TYPE_TEXT_VIEW, "editable", FALSE, "cursor-visible", FALSE,
                             "monospace", TRUE, "wrap-mode", GTK_WRAP_CHAR, "left-margin", 12,
                             "right-margin", 12, "top-margin", 6, NULL);
  ember_widget_set_accessible_name (GTK_WIDGET (self->view), _ ("Output of the command"));
  buffer = gtk_text_view_get_buffer (self->view);
  gtk_text_buffer_set_enable_undo (buffer, FALSE);
  gtk_text_buffer_get_end_iter (buffer, &end);
  self->end = gtk_text_buffer_create_mark (buffer, NULL, &end, FALSE);
  self->following = TRUE;

  scroller =
      g_object_new (GTK_TYPE_SCROLLED_WINDOW, "child", self->view, "min-content-height", 100, NULL);
  self->scroll = gtk_scrolled_window_get_vadjustment (GTK_SCROLLED_WINDOW (scroller));
  adw_bin_set_child (ADW_BIN (self), scroller);
  gtk_widget_add_css_class (GTK_WIDGET (self), "output");
  g_signal_connect_object (self->scroll, "value-changed", G_CALLBACK (on_scrolled), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect (self, "map", G_CALLBACK (follow), NULL);
}
