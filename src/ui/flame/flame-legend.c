#include "ui/flame/flame-legend.h"

#include <glib/gi18n.h>

#include "ui/drawing/swatch.h"

enum {
  ENTRY_RUNNABLE,
  ENTRY_BLOCKED,
  FIRST_ORIGIN,
  N_ENTRIES = FIRST_ORIGIN + EMBER_ORIGIN_NONE
};

static void
show_entries (GtkWidget *legend, const gboolean *present, guint first, guint end)
{
  GtkWidget *entry = gtk_widget_get_first_child (legend);

  for (guint i = 0; i < end; i++, entry = gtk_widget_get_next_sibling (entry))
    if (i >= first)
      gtk_widget_set_visible (entry, present[i - first]);
}

static void
show_origins (EmberViewState *state, GtkWidget *legend)
{
  const EmberProfile *profile = ember_view_state_get_profile (state);
  gboolean present[EMBER_ORIGIN_NONE + 1] = { FALSE };

  for (EmberFunctionId i = 0; i < profile->names->n_functions; i++)
    if (i == 0 || profile->names->functions[i].module != profile->names->functions[i - 1].module)
      present[ember_module_get_origin (&profile->modules[profile->names->functions[i].module])] =
          TRUE;
  show_entries (legend, present, FIRST_ORIGIN, N_ENTRIES);
}

static void
show_states (EmberViewState *state, GtkWidget *legend)
{
  const EmberCallTree *tree = ember_view_state_get_tree (state);
  gboolean present[FIRST_ORIGIN] = { FALSE };

  if (tree != NULL && tree->waited != NULL) {
    present[ENTRY_RUNNABLE] = TRUE;
    present[ENTRY_BLOCKED] = tree->profile->metrics[tree->query->metric].plus_waits;
  }
  show_entries (legend, present, ENTRY_RUNNABLE, FIRST_ORIGIN);
}

static void
measure (GtkWidget *legend, GtkOrientation orientation, int for_size, int *minimum, int *natural,
         int *minimum_baseline, int *natural_baseline)
{
  gboolean across = orientation == GTK_ORIENTATION_HORIZONTAL;

  *natural = 0;
  for (GtkWidget *entry = gtk_widget_get_first_child (legend); entry != NULL;
       entry = gtk_widget_get_next_sibling (entry)) {
    int size = 0;

    gtk_widget_measure (entry, orientation, -1, NULL, &size, NULL, NULL);
    *natural = across ? *natural + size : MAX (*natural, size);
  }
  *minimum = across ? 0 : *natural;
}

/* As many entries as fit whole: "Li…" would explain nothing. */
static void
allocate (GtkWidget *legend, int width, int height, int baseline)
{
  gboolean reversed = gtk_widget_get_direction (legend) == GTK_TEXT_DIR_RTL;
  int room = width;

  for (GtkWidget *entry = gtk_widget_get_first_child (legend); entry != NULL;
       entry = gtk_widget_get_next_sibling (entry)) {
    int size = 0;

    gtk_widget_measure (entry, GTK_ORIENTATION_HORIZONTAL, -1, NULL, &size, NULL, NULL);
    room -= size;
    gtk_widget_set_child_visible (entry, room >= 0);
    if (room >= 0 && gtk_widget_get_visible (entry))
      gtk_widget_size_allocate (
          entry, &(GtkAllocation){ reversed ? room : width - room - size, 0, size, height }, -1);
  }
}

static GtkWidget *
make_swatch (guint entry)
{
  if (entry >= FIRST_ORIGIN)
    return ember_swatch_new (entry - FIRST_ORIGIN);

  GtkWidget *swatch = g_object_new (GTK_TYPE_BOX, "valign", GTK_ALIGN_CENTER, NULL);
  gtk_widget_add_css_class (swatch, entry == ENTRY_RUNNABLE ? "runnable-swatch" : "blocked-swatch");
  return swatch;
}

GtkWidget *
ember_flame_legend_new (EmberViewState *state)
{
  const char *names[N_ENTRIES] = {
    [FIRST_ORIGIN + EMBER_ORIGIN_OWN] = _ ("Your code"),
    [FIRST_ORIGIN + EMBER_ORIGIN_LIBRARY] = _ ("Libraries"),
    [FIRST_ORIGIN + EMBER_ORIGIN_KERNEL] = _ ("Kernel"),
    [FIRST_ORIGIN + EMBER_ORIGIN_JIT] = _ ("JIT"),
    [ENTRY_RUNNABLE] = _ ("Runnable"),
    [ENTRY_BLOCKED] = _ ("Blocked"),
  };
  GtkWidget *legend = gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 0);

  gtk_widget_set_layout_manager (legend, gtk_custom_layout_new (NULL, measure, allocate));
  for (guint i = 0; i < N_ENTRIES; i++) {
    GtkWidget *entry = gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 5);
    GtkWidget *label = gtk_label_new (names[i]);

    gtk_widget_add_css_class (label, "caption");
    gtk_widget_add_css_class (label, "dim-label");
    gtk_widget_set_margin_start (entry, 8);
    gtk_box_append (GTK_BOX (entry), make_swatch (i));
    gtk_box_append (GTK_BOX (entry), label);
    gtk_box_append (GTK_BOX (legend), entry);
  }
  g_signal_connect_object (state, "profile-changed", G_CALLBACK (show_origins), legend, 0);
  g_signal_connect_object (state, "tree-changed", G_CALLBACK (show_states), legend, 0);
  show_origins (state, legend);
  show_states (state, legend);
  return legend;
}
