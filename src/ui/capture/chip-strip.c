#include "ui/capture/chip-strip.h"

#include <glib/gi18n.h>

#include "ui/app/widgets.h"
#include "ui/model/chips.h"
#include "ui/model/transform-actions.h"

#define SPACING 6

struct _EmberChipStrip {
  GtkWidget parent_instance;

  EmberViewState *state;
  GArray *chips;      /* EmberChip */
  GPtrArray *buttons; /* one for each */
  GtkWidget *all;
};

G_DEFINE_FINAL_TYPE (EmberChipStrip, ember_chip_strip, GTK_TYPE_WIDGET)

static void
remove_chip (GtkWidget *widget, const char *action, GVariant *parameter)
{
  EmberChipStrip *self = EMBER_CHIP_STRIP (widget);
  guint place = g_variant_get_uint32 (parameter);
  g_autoptr (GArray) chips = g_array_ref (self->chips);

  if (place >= chips->len)
    return;
  /* The last button is the one that goes, whichever was pressed. */
  if (place + 1 == chips->len && gtk_widget_is_focus (self->buttons->pdata[place]))
    gtk_widget_activate_action (widget, "capture.focus-view", NULL);
  ember_view_state_set_query (self->state, g_array_index (chips, EmberChip, place).without);
}

/* A button with an action name would be disabled once the strip has moved to another parent. */
static void
on_clicked (GtkWidget *button, EmberChipStrip *self)
{
  guint place;

  if (g_ptr_array_find (self->buttons, button, &place))
    gtk_widget_activate_action (GTK_WIDGET (self), "chips.remove", "u", place);
}

static void
add_button (EmberChipStrip *self)
{
  GtkBox *box = GTK_BOX (gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 4));
  GtkWidget *button = g_object_new (GTK_TYPE_BUTTON, "child", box, "focus-on-click", FALSE, NULL);

  gtk_box_append (box, ember_label_new (NULL, PANGO_ELLIPSIZE_MIDDLE, "numeric"));
  gtk_box_append (box, gtk_image_new_from_icon_name ("window-close-symbolic"));
  gtk_widget_add_css_class (button, "chip");
  g_signal_connect (button, "clicked", G_CALLBACK (on_clicked), self);
  gtk_widget_set_parent (button, GTK_WIDGET (self));
  g_ptr_array_add (self->buttons, button);
}

static void
fill_menu (GtkMenuButton *button, gpointer data)
{
  const EmberChipStrip *self = data;
  g_autoptr (GMenu) menu = g_menu_new ();
  g_autoptr (GMenu) section = g_menu_new ();

  for (guint i = 0; i < self->chips->len; i++) {
    g_autofree char *label = ember_menu_escape (g_array_index (self->chips, EmberChip, i).text);
    g_autofree char *action = g_strdup_printf ("chips.remove(uint32 %u)", i);

    g_menu_append (section, label, action);
  }
  g_menu_append_section (menu, _ ("Choose One to Remove"), G_MENU_MODEL (section));
  ember_menu_button_set_drop_down (button, G_MENU_MODEL (menu));
}

gboolean
ember_chip_strip_update (EmberChipStrip *self)
{
  guint before = self->buttons->len;
  g_autofree char *all = NULL;

  g_clear_pointer (&self->chips, g_array_unref);
  self->chips = ember_list_chips (ember_view_state_get_profile (self->state),
                                  ember_view_state_get_query (self->state));
  while (self->buttons->len > self->chips->len)
    gtk_widget_unparent (g_ptr_array_steal_index (self->buttons, self->buttons->len - 1));
  while (self->buttons->len < self->chips->len)
    add_button (self);

  for (guint i = 0; i < self->chips->len; i++) {
    const EmberChip *chip = &g_array_index (self->chips, EmberChip, i);
    GtkWidget *button = self->buttons->pdata[i];
    GtkWidget *label = gtk_widget_get_first_child (gtk_button_get_child (GTK_BUTTON (button)));

    gtk_label_set_text (GTK_LABEL (label), chip->text);
    gtk_widget_set_tooltip_text (button, chip->tooltip);
    ember_widget_set_accessible_name (button, chip->purpose);
  }
  /* Translators: opens a list of all filters and transforms */
  all = g_strdup_printf (_ ("All %u"), self->chips->len);
  gtk_menu_button_set_label (GTK_MENU_BUTTON (self->all), all);
  ember_widget_set_accessible_name (self->all, all);
  gtk_widget_set_visible (GTK_WIDGET (self), self->chips->len > 0);
  return self->buttons->len != before;
}

static int
get_least_width (GtkWidget *child)
{
  int width;

  gtk_widget_measure (child, GTK_ORIENTATION_HORIZONTAL, -1, &width, NULL, NULL, NULL);
  return width;
}

static int
get_natural_width (GtkWidget *child)
{
  int width;

  gtk_widget_measure (child, GTK_ORIENTATION_HORIZONTAL, -1, NULL, &width, NULL, NULL);
  return width;
}

/* Of the chips from @first on. */
static int
get_chips_width (const EmberChipStrip *self, guint first)
{
  int width = 0;

  for (guint i = first; i < self->buttons->len; i++)
    width += get_natural_width (self->buttons->pdata[i]) + (i > first ? SPACING : 0);
  return width;
}

static void
ember_chip_strip_measure (GtkWidget *widget, GtkOrientation orientation, int for_size, int *minimum,
                          int *natural, int *minimum_baseline, int *natural_baseline)
{
  const EmberChipStrip *self = EMBER_CHIP_STRIP (widget);

  *minimum = *natural = 0;
  if (orientation == GTK_ORIENTATION_VERTICAL) {
    for (GtkWidget *child = self->all; child != NULL; child = gtk_widget_get_next_sibling (child)) {
      int height;

      gtk_widget_measure (child, orientation, -1, NULL, &height, NULL, NULL);
      *minimum = *natural = MAX (*natural, height);
    }
  } else if (self->buttons->len > 0) {
    *natural = get_chips_width (self, 0);
    *minimum = get_least_width (self->buttons->pdata[self->buttons->len - 1]);
    if (self->buttons->len > 1)
      *minimum = MIN (*natural, *minimum + SPACING + get_natural_width (self->all));
  }
}

/* Puts @child at @x, and returns where the next goes. */
static int
place_child (GtkWidget *child, int x, int width, int height)
{
  int own = MAX (get_least_width (child), MIN (get_natural_width (child), width - x));
  gboolean mirrored = gtk_widget_get_direction (child) == GTK_TEXT_DIR_RTL;

  gtk_widget_size_allocate (child,
                            &(GtkAllocation){ mirrored ? width - x - own : x, 0, own, height }, -1);
  return x + own + SPACING;
}

static void
show_child (GtkWidget *child, gboolean shown)
{
  if (shown == gtk_widget_get_child_visible (child))
    return;
  gtk_widget_set_child_visible (child, shown);
  gtk_accessible_update_state (GTK_ACCESSIBLE (child), GTK_ACCESSIBLE_STATE_HIDDEN, !shown, -1);
}

static void
ember_chip_strip_size_allocate (GtkWidget *widget, int width, int height, int baseline)
{
  const EmberChipStrip *self = EMBER_CHIP_STRIP (widget);
  gboolean crowded = self->buttons->len > 1 && get_chips_width (self, 0) > width;
  guint first = 0;
  int x = 0;

  show_child (self->all, crowded);
  if (crowded) {
    x = place_child (self->all, 0, width, height);
    first = self->buttons->len - 1;
    while (first > 0 && x + get_chips_width (self, first - 1) <= width)
      first--;
  }
  for (guint i = 0; i < self->buttons->len; i++) {
    show_child (self->buttons->pdata[i], i >= first);
    if (i >= first)
      x = place_child (self->buttons->pdata[i], x, width, height);
  }
}

static void
ember_chip_strip_dispose (GObject *object)
{
  EmberChipStrip *self = EMBER_CHIP_STRIP (object);

  g_clear_pointer (&self->buttons, g_ptr_array_unref);
  g_clear_pointer (&self->all, gtk_widget_unparent);
  g_clear_pointer (&self->chips, g_array_unref);
  g_clear_object (&self->state);
  G_OBJECT_CLASS (ember_chip_strip_parent_class)->dispose (object);
}

static void
ember_chip_strip_class_init (EmberChipStripClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = ember_chip_strip_dispose;
  widget_class->measure = ember_chip_strip_measure;
  widget_class->size_allocate = ember_chip_strip_size_allocate;
  gtk_widget_class_install_action (widget_class, "chips.remove", "u", remove_chip);
}

static void
ember_chip_strip_init (EmberChipStrip *self)
{
  self->buttons = g_ptr_array_new_with_free_func ((GDestroyNotify) gtk_widget_unparent);
  self->all = gtk_menu_button_new ();
  gtk_menu_button_set_create_popup_func (GTK_MENU_BUTTON (self->all), fill_menu, self, NULL);
  gtk_widget_add_css_class (self->all, "chip");
  gtk_widget_set_parent (self->all, GTK_WIDGET (self));
  gtk_widget_set_valign (GTK_WIDGET (self), GTK_ALIGN_CENTER);
}

EmberChipStrip *
ember_chip_strip_new (EmberViewState *state)
{
  EmberChipStrip *self = g_object_new (EMBER_TYPE_CHIP_STRIP, NULL);

  self->state = g_object_ref (state);
  ember_chip_strip_update (self);
  return self;
}
