#include "ui/flame/flame-legend.h"

#include <glib/gi18n.h>

#include "ui/drawing/swatch.h"

static void
show_origins (EmberViewState *state, GtkWidget *legend)
{
  const EmberProfile *profile = ember_view_state_get_profile (state);
  gboolean present[EMBER_ORIGIN_NONE + 1] = { FALSE };
  GtkWidget *entry = gtk_widget_get_first_child (legend);

  for (EmberFunctionId i = 0; i < profile->names->n_functions; i++)
    if (i == 0 || profile->names->functions[i].module != profile->names->functions[i - 1].module)
      present[ember_module_get_origin (&profile->modules[profile->names->functions[i].module])] =
          TRUE;
  for (guint origin = 0; entry != NULL; entry = gtk_widget_get_next_sibling (entry))
    gtk_widget_set_visible (entry, present[origin++]);
}

GtkWidget *
ember_flame_legend_new (EmberViewState *state)
{
  const char *names[] = {
    [EMBER_ORIGIN_OWN] = _ ("Your code"),
    [EMBER_ORIGIN_LIBRARY] = _ ("Libraries"),
    [EMBER_ORIGIN_KERNEL] = _ ("Kernel"),
    [EMBER_ORIGIN_JIT] = _ ("JIT"),
  };
  GtkWidget *legend = gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 10);

  for (EmberOrigin origin = 0; origin < G_N_ELEMENTS (names); origin++) {
    GtkWidget *entry = gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 5);
    GtkWidget *label = gtk_label_new (names[origin]);

    gtk_label_set_ellipsize (GTK_LABEL (label), PANGO_ELLIPSIZE_END);
    gtk_widget_add_css_class (label, "caption");
    gtk_widget_add_css_class (label, "dim-label");
    gtk_box_append (GTK_BOX (entry), ember_swatch_new (origin));
    gtk_box_append (GTK_BOX (entry), label);
    gtk_box_append (GTK_BOX (legend), entry);
  }
  g_signal_connect_object (state, "profile-changed", G_CALLBACK (show_origins), legend, 0);
  show_origins (state, legend);
  return legend;
}
