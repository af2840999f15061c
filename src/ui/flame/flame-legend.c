#include "ui/flame/flame-legend.h"

#include <glib/gi18n.h>

#include "ui/drawing/swatch.h"

enum {
  ENTRY_RUNNABLE = EMBER_ORIGIN_NONE,
  ENTRY_BLOCKED,
  N_ENTRIES
};

static void
show_entries (GtkWidget *legend, const gboolean *present, guint first, guint end)
{
  GtkWidget *entry = gtk_widget_get_first_child (legend);

  for (guint i = 0; i < end; i++, entry = gtk_widget_get_next_sibling (entry))
    if (i >= first)
      gtk_widget_set_visible (entry, present[i]);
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
  show_entries (legend, present, 0, EMBER_ORIGIN_NONE);
}

static void
show_states (EmberViewState *state, GtkWidget *legend)
{
  const EmberCallTree *tree = ember_view_state_get_tree (state);
  gboolean present[N_ENTRIES] = { FALSE };

  if (tree != NULL && tree->waited != NULL) {
    present[ENTRY_RUNNABLE] = TRUE;
    present[ENTRY_BLOCKED] = tree->profile->metrics[tree->query->metric].plus_waits;
  }
  show_entries (legend, present, ENTRY_RUNNABLE, N_ENTRIES);
}

static GtkWidget *
make_swatch (guint entry)
{
  if (entry < EMBER_ORIGIN_NONE)
    return ember_swatch_new (entry);

  GtkWidget *swatch = g_object_new (GTK_TYPE_BOX, "valign", GTK_ALIGN_CENTER, NULL);
  gtk_widget_add_css_class (swatch, entry == ENTRY_RUNNABLE ? "runnable-swatch" : "blocked-swatch");
  return swatch;
}

GtkWidget *
ember_flame_legend_new (EmberViewState *state)
{
  const char *names[N_ENTRIES] = {
    [EMBER_ORIGIN_OWN] = _ ("Your code"), [EMBER_ORIGIN_LIBRARY] = _ ("Libraries"),
    [EMBER_ORIGIN_KERNEL] = _ ("Kernel"), [EMBER_ORIGIN_JIT] = _ ("JIT"),
    [ENTRY_RUNNABLE] = _ ("Runnable"),    [ENTRY_BLOCKED] = _ ("Blocked"),
  };
  GtkWidget *legend = gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 10);

  for (guint i = 0; i < N_ENTRIES; i++) {
    GtkWidget *entry = gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 5);
    GtkWidget *label = gtk_label_new (names[i]);

    gtk_label_set_ellipsize (GTK_LABEL (label), PANGO_ELLIPSIZE_END);
    gtk_widget_add_css_class (label, "caption");
    gtk_widget_add_css_class (label, "dim-label");
    gtk_widget_set_tooltip_text (entry, names[i]);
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
