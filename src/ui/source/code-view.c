#include "ui/source/code-view.h"

#include <adwaita.h>
#include <math.h>

#include "ui/app/widgets.h"
#include "ui/model/palette.h"
#include "ui/source/cost-gutter.h"

#define EDGE_WIDTH 4

struct _EmberCodeView {
  GtkSourceView parent_instance;

  GtkSourceGutterRenderer *gutter;
  const EmberCodePage *page;
  guint8 *marks;
  guint row;
  gboolean is_quiet;     /* the cursor is being moved by the program */
  gboolean wants_reveal; /* of the chosen row, once there is room to */
  guint reveal_id;
};

G_DEFINE_FINAL_TYPE (EmberCodeView, ember_code_view, GTK_SOURCE_TYPE_VIEW)

enum {
  MOVED,
  ACTIVATED,
  LINK_CLICKED,
  N_SIGNALS
};
static guint signals[N_SIGNALS];

static GtkTextBuffer *
get_buffer (EmberCodeView *self)
{
  return gtk_text_view_get_buffer (GTK_TEXT_VIEW (self));
}

const EmberCodePage *
ember_code_view_get_page (EmberCodeView *self)
{
  return self->page;
}

guint
ember_code_view_get_row (EmberCodeView *self)
{
  return self->row;
}

static void
redraw (EmberCodeView *self)
{
  gtk_widget_queue_draw (GTK_WIDGET (self));
  gtk_widget_queue_draw (GTK_WIDGET (self->gutter));
}

void
ember_code_view_paint_row (EmberCodeView *self, GtkSnapshot *snapshot, guint row,
                           graphene_rect_t area, gboolean in_gutter)
{
  const EmberPalette *palette = ember_palette_get ();
  const EmberCodeRow *code = ember_code_page_get_row (self->page, row);

  if (code == NULL)
    return;

  gboolean is_marked = row == self->row || (self->marks != NULL && self->marks[row]);
  if (code->total > 0) {
    float heat = powf ((float) code->total / (float) self->page->heaviest, 0.7F);
    GdkRGBA fill = ember_color_fade (palette->origins[EMBER_ORIGIN_OWN],
                                     (0.12F + 0.58F * heat) * (in_gutter ? 1 : 0.55F));

    gtk_snapshot_append_color (snapshot, &fill, &area);
  }

  if (row == self->row) {
    GdkRGBA rule =
        ember_color_fade (palette->accent, gtk_widget_has_focus (GTK_WIDGET (self)) ? 0.9F : 0.3F);

    gtk_snapshot_append_color (
        snapshot, &rule, &GRAPHENE_RECT_INIT (area.origin.x, area.origin.y, area.size.width, 1));
    gtk_snapshot_append_color (snapshot, &rule,
                               &GRAPHENE_RECT_INIT (area.origin.x,
                                                    area.origin.y + area.size.height - 1,
                                                    area.size.width, 1));
  }
  area.size.width = EDGE_WIDTH;
  if (is_marked && in_gutter)
    gtk_snapshot_append_color (snapshot, &palette->accent, &area);
}

static void
ember_code_view_snapshot_layer (GtkTextView *view, GtkTextViewLayer layer, GtkSnapshot *snapshot)
{
  GdkRectangle visible;
  GtkTextIter line;
  int y, height;

  GTK_TEXT_VIEW_CLASS (ember_code_view_parent_class)->snapshot_layer (view, layer, snapshot);
  if (layer != GTK_TEXT_VIEW_LAYER_BELOW_TEXT)
    return;

  gtk_text_view_get_visible_rect (view, &visible);
  gtk_text_view_get_line_at_y (view, &line, visible.y, NULL);
  for (int row = gtk_text_iter_get_line (&line);
       gtk_text_buffer_get_iter_at_line (gtk_text_view_get_buffer (view), &line, row); row++) {
    gtk_text_view_get_line_yrange (view, &line, &y, &height);
    if (y > visible.y + visible.height || height == 0)
      break;
    ember_code_view_paint_row (
        EMBER_CODE_VIEW (view), snapshot, (guint) row,
        GRAPHENE_RECT_INIT ((float) visible.x, (float) y, (float) visible.width, (float) height),
        FALSE);
  }
}

static void
describe_row (EmberCodeView *self)
{
  g_autofree char *text = ember_code_page_describe (self->page, self->row);

  gtk_accessible_update_property (GTK_ACCESSIBLE (self), GTK_ACCESSIBLE_PROPERTY_DESCRIPTION,
                                  text != NULL ? text : "", -1);
}

static void
on_cursor_moved (EmberCodeView *self)
{
  GtkTextIter cursor;

  gtk_text_buffer_get_iter_at_mark (get_buffer (self), &cursor,
                                    gtk_text_buffer_get_insert (get_buffer (self)));
  if (self->row == (guint) gtk_text_iter_get_line (&cursor))
    return;
  self->row = (guint) gtk_text_iter_get_line (&cursor);
  describe_row (self);
  redraw (self);
  if (!self->is_quiet)
    g_signal_emit (self, signals[MOVED], 0);
}

static gboolean
scroll_to_row (gpointer data)
{
  EmberCodeView *self = data;
  GtkAdjustment *down = gtk_scrollable_get_vadjustment (GTK_SCROLLABLE (self));
  GtkTextIter line;
  int y, height;

  self->reveal_id = 0;
  if (!gtk_widget_get_mapped (GTK_WIDGET (self)) || gtk_widget_get_height (GTK_WIDGET (self)) == 0)
    return G_SOURCE_REMOVE;

  gtk_text_buffer_get_iter_at_line (get_buffer (self), &line, (int) self->row);
  gtk_text_view_get_line_yrange (GTK_TEXT_VIEW (self), &line, &y, &height);

  int n_above = gtk_widget_get_height (GTK_WIDGET (self)) / MAX (height, 1) * 2 / 5;
  gtk_adjustment_set_value (down, y - n_above * height);
  gtk_adjustment_set_value (gtk_scrollable_get_hadjustment (GTK_SCROLLABLE (self)), 0);
  self->wants_reveal = FALSE;
  return G_SOURCE_REMOVE;
}

/* Where a row lies is known only once the view has measured those above it, which it does in idle
 * time of a higher priority. */
static void
reveal (EmberCodeView *self)
{
  self->wants_reveal = TRUE;
  if (self->reveal_id == 0)
    self->reveal_id =
        g_idle_add_full (GTK_TEXT_VIEW_PRIORITY_VALIDATE + 1, scroll_to_row, self, NULL);
}

static gboolean
is_in_sight (EmberCodeView *self, const GtkTextIter *line)
{
  GdkRectangle visible;
  int y, height;

  gtk_text_view_get_visible_rect (GTK_TEXT_VIEW (self), &visible);
  gtk_text_view_get_line_yrange (GTK_TEXT_VIEW (self), line, &y, &height);
  return gtk_widget_get_mapped (GTK_WIDGET (self)) && height > 0 && y >= visible.y &&
         y + height <= visible.y + visible.height;
}

static void
place_cursor (EmberCodeView *self, const GtkTextIter *line)
{
  self->is_quiet = TRUE;
  gtk_text_buffer_place_cursor (get_buffer (self), line);
  self->is_quiet = FALSE;
}

void
ember_code_view_go_to (EmberCodeView *self, guint row)
{
  GtkTextIter line;

  if (row == EMBER_NONE)
    return;
  gtk_text_buffer_get_iter_at_line (get_buffer (self), &line, (int) row);
  place_cursor (self, &line);
  if (self->wants_reveal || !is_in_sight (self, &line))
    reveal (self);
}

static void
ember_code_view_size_allocate (GtkWidget *widget, int width, int height, int baseline)
{
  EmberCodeView *self = EMBER_CODE_VIEW (widget);

  GTK_WIDGET_CLASS (ember_code_view_parent_class)->size_allocate (widget, width, height, baseline);
  if (self->wants_reveal)
    reveal (self);
}

void
ember_code_view_set_marks (EmberCodeView *self, guint8 *marks)
{
  g_free (self->marks);
  self->marks = marks;
  redraw (self);
}

static GtkSourceLanguage *
guess_language (const EmberCodePage *page)
{
  GtkSourceLanguageManager *languages = gtk_source_language_manager_get_default ();

  if (page == NULL || page->file == NULL)
    return gtk_source_language_manager_get_language (languages, "emberline-listing");

  /* The headers of C++ end in ".h" too, or in nothing that is known. */
  const char *path = page->file->path;
  GtkSourceLanguage *language =
      path[0] == '\0' || g_str_has_suffix (path, ".h")
          ? NULL
          : gtk_source_language_manager_guess_language (languages, path, NULL);
  return language != NULL ? language : gtk_source_language_manager_get_language (languages, "cpp");
}

gboolean
ember_code_view_show (EmberCodeView *self, const EmberCodePage *page)
{
  gboolean is_other =
      page == NULL || self->page == NULL || !g_string_equal (page->text, self->page->text);

  self->page = page;
  ember_code_view_set_marks (self, NULL);
  if (is_other) {
    self->is_quiet = self->wants_reveal = TRUE;
    gtk_text_buffer_set_text (get_buffer (self), page != NULL ? page->text->str : "", -1);
    gtk_source_buffer_set_language (GTK_SOURCE_BUFFER (get_buffer (self)), guess_language (page));
    self->is_quiet = FALSE;
  }
  gtk_text_view_set_cursor_visible (GTK_TEXT_VIEW (self), page != NULL && page->rows->len > 0);
  ember_cost_gutter_fit (EMBER_COST_GUTTER (self->gutter), page);
  describe_row (self);
  return is_other;
}

static gboolean
find_at (EmberCodeView *self, double x, double y, GtkTextIter *place)
{
  int buffer_x, buffer_y;

  gtk_text_view_window_to_buffer_coords (GTK_TEXT_VIEW (self), GTK_TEXT_WINDOW_WIDGET, (int) x,
                                         (int) y, &buffer_x, &buffer_y);
  return gtk_text_view_get_iter_at_location (GTK_TEXT_VIEW (self), place, buffer_x, buffer_y);
}

static gboolean
is_link_at (EmberCodeView *self, double x, double y)
{
  GtkTextIter place;
  const EmberCodeRow *row =
      find_at (self, x, y, &place)
          ? ember_code_page_get_row (self->page, (guint) gtk_text_iter_get_line (&place))
          : NULL;

  return row != NULL && (guint) gtk_text_iter_get_line_offset (&place) - row->link_start <
                            row->link_end - row->link_start;
}

static void
on_motion (EmberCodeView *self, double x, double y)
{
  gtk_widget_set_cursor_from_name (GTK_WIDGET (self), is_link_at (self, x, y) ? "pointer" : "text");
}

/* Before the text view's own handling, which would put the cursor back. */
static void
on_pressed (EmberCodeView *self, int n_press, double x, double y, GtkGesture *click)
{
  gboolean is_link = is_link_at (self, x, y);
  GtkTextIter place;

  if (!is_link && x >= gtk_widget_get_width (GTK_WIDGET (self->gutter)))
    return;
  gtk_gesture_set_state (click, GTK_EVENT_SEQUENCE_CLAIMED);
  gtk_widget_grab_focus (GTK_WIDGET (self));
  find_at (self, x, y, &place);
  place_cursor (self, &place);
  g_signal_emit (self, signals[is_link ? LINK_CLICKED : MOVED], 0);
}

static gboolean
on_key_pressed (EmberCodeView *self, guint key, guint code, GdkModifierType modifiers)
{
  if (modifiers & (GDK_CONTROL_MASK | GDK_ALT_MASK))
    return FALSE;
  if (key == GDK_KEY_n || key == GDK_KEY_p) {
    ember_code_view_go_to (self,
                           ember_code_page_step_by_cost (self->page, self->row, key == GDK_KEY_n));
    g_signal_emit (self, signals[MOVED], 0);
    return TRUE;
  }
  if (key == GDK_KEY_Return || key == GDK_KEY_KP_Enter) {
    g_signal_emit (self, signals[ACTIVATED], 0);
    return TRUE;
  }
  return FALSE;
}

static void
follow_style (EmberCodeView *self)
{
  const char *name =
      adw_style_manager_get_dark (adw_style_manager_get_default ()) ? "Adwaita-dark" : "Adwaita";

  gtk_source_buffer_set_style_scheme (GTK_SOURCE_BUFFER (get_buffer (self)),
                                      gtk_source_style_scheme_manager_get_scheme (
                                          gtk_source_style_scheme_manager_get_default (), name));
  redraw (self);
}

/* Nothing can be typed here, so letters are left to the window's shortcuts. */
static void
remove_key_controllers (GtkWidget *widget)
{
  g_autoptr (GListModel) controllers = gtk_widget_observe_controllers (widget);

  for (guint i = 0; i < g_list_model_get_n_items (controllers); i++) {
    g_autoptr (GtkEventController) controller = g_list_model_get_item (controllers, i);

    if (GTK_IS_EVENT_CONTROLLER_KEY (controller))
      gtk_event_controller_set_propagation_phase (controller, GTK_PHASE_NONE);
  }
}

static void
add_controller (EmberCodeView *self, gpointer controller, const char *signal, GCallback callback)
{
  gtk_event_controller_set_propagation_phase (controller, GTK_PHASE_CAPTURE);
  g_signal_connect_swapped (controller, signal, callback, self);
  gtk_widget_add_controller (GTK_WIDGET (self), controller);
}

static void
ember_code_view_constructed (GObject *object)
{
  EmberCodeView *self = EMBER_CODE_VIEW (object);

  G_OBJECT_CLASS (ember_code_view_parent_class)->constructed (object);
  g_object_set (self, "editable", FALSE, "monospace", TRUE, "accepts-tab", FALSE, "left-margin", 6,
                "pixels-above-lines", 1, "pixels-below-lines", 1, NULL);
  g_object_set (get_buffer (self), "enable-undo", FALSE, "highlight-matching-brackets", FALSE,
                NULL);
  gtk_widget_add_css_class (GTK_WIDGET (self), "code-view");
  gtk_text_view_set_bottom_margin (GTK_TEXT_VIEW (self), 8);

  self->gutter = g_object_new (EMBER_TYPE_COST_GUTTER, NULL);
  gtk_source_gutter_insert (
      gtk_source_view_get_gutter (GTK_SOURCE_VIEW (self), GTK_TEXT_WINDOW_LEFT), self->gutter, 0);

  remove_key_controllers (GTK_WIDGET (self));
  add_controller (self, gtk_event_controller_key_new (), "key-pressed",
                  G_CALLBACK (on_key_pressed));
  add_controller (self, gtk_event_controller_motion_new (), "motion", G_CALLBACK (on_motion));
  add_controller (self, gtk_gesture_click_new (), "pressed", G_CALLBACK (on_pressed));
  g_signal_connect (self, "notify::has-focus", G_CALLBACK (redraw), NULL);
  g_signal_connect_object (get_buffer (self), "cursor-moved", G_CALLBACK (on_cursor_moved), self,
                           G_CONNECT_SWAPPED);
  g_signal_connect_object (adw_style_manager_get_default (), "notify::dark",
                           G_CALLBACK (follow_style), self, G_CONNECT_SWAPPED);
  follow_style (self);
}

static void
ember_code_view_dispose (GObject *object)
{
  EmberCodeView *self = EMBER_CODE_VIEW (object);

  g_signal_handlers_disconnect_by_data (adw_style_manager_get_default (), self);
  g_clear_handle_id (&self->reveal_id, g_source_remove);
  g_clear_pointer (&self->marks, g_free);
  self->page = NULL;
  G_OBJECT_CLASS (ember_code_view_parent_class)->dispose (object);
}

static void
ember_code_view_class_init (EmberCodeViewClass *klass)
{
  static const char *const names[N_SIGNALS] = { "moved", "activated", "link-clicked" };

  G_OBJECT_CLASS (klass)->constructed = ember_code_view_constructed;
  G_OBJECT_CLASS (klass)->dispose = ember_code_view_dispose;
  GTK_WIDGET_CLASS (klass)->size_allocate = ember_code_view_size_allocate;
  GTK_TEXT_VIEW_CLASS (klass)->snapshot_layer = ember_code_view_snapshot_layer;
  for (guint i = 0; i < N_SIGNALS; i++)
    signals[i] = g_signal_new (names[i], EMBER_TYPE_CODE_VIEW, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                               NULL, G_TYPE_NONE, 0);

  gtk_source_init ();
  gtk_source_language_manager_append_search_path (gtk_source_language_manager_get_default (),
                                                  "resource://" EMBER_RESOURCE ("source/"));
}

static void
ember_code_view_init (EmberCodeView *self)
{
}
