#include "ui/tables/counter-panel.h"

#include <glib/gi18n.h>
#include <math.h>

#include "analysis/counters.h"
#include "analysis/totals.h"
#include "ui/app/widgets.h"
#include "ui/model/derive.h"
#include "ui/model/wording.h"

struct _EmberCounterPanel {
  AdwBin parent_instance;
};

G_DEFINE_FINAL_TYPE (EmberCounterPanel, ember_counter_panel, ADW_TYPE_BIN)

typedef struct {
  GArray *totals;          /* of EmberTotalLine; or NULL */
  EmberCounters *counters; /* otherwise; or NULL */
  guint32 id;
} Figures;

static void
figures_free (gpointer data)
{
  Figures *figures = data;

  g_clear_pointer (&figures->totals, g_array_unref);
  g_clear_pointer (&figures->counters, ember_counters_unref);
  g_free (figures);
}

/* Totals are exact, but say nothing of a part of the recording. */
static gpointer
compute (EmberFunctionCosts *costs, EmberFunctionId selected)
{
  const EmberQuery *query = costs->tree->query;
  Figures *figures = g_new0 (Figures, 1);

  figures->id = selected != EMBER_NONE ? selected : EMBER_COUNTERS_ALL;
  if (selected == EMBER_NONE && costs->tree->profile->n_totals > 0 &&
      !ember_query_is_filtered (query) && !ember_query_filters_stacks (query))
    figures->totals = ember_describe_totals (costs->tree->profile);
  else
    figures->counters = ember_counters_new (costs->tree, EMBER_COUNTERS_BY_FUNCTION);
  return figures;
}

static GtkWidget *
add_title (GtkGrid *grid, int row, const char *text, const char *css_class)
{
  GtkWidget *label = ember_label_new (text, PANGO_ELLIPSIZE_MIDDLE, css_class);

  gtk_widget_set_hexpand (label, TRUE);
  gtk_widget_set_tooltip_text (label, text);
  gtk_grid_attach (grid, label, 0, row, 1, 1);
  return label;
}

/* @meaning is for a screen reader, which meets a figure without its row and column. */
static GtkWidget *
add_figure (GtkGrid *grid, int column, int row, const char *text, const char *meaning)
{
  GtkWidget *label = ember_label_new (text, PANGO_ELLIPSIZE_NONE, "numeric");

  gtk_label_set_xalign (GTK_LABEL (label), 1);
  gtk_grid_attach (grid, label, column, row, 1, 1);
  if (meaning != NULL) {
    g_autofree char *name = g_strdup_printf ("%s, %s", meaning, text);
    ember_widget_set_accessible_name (label, name);
  }
  return label;
}

static void
show_totals (GtkGrid *grid, const GArray *lines)
{
  int row = 0;

  add_title (grid, row++, _ ("Counted in the Whole Recording"), "heading");
  for (guint i = 0; i < lines->len; i++) {
    const EmberTotalLine *line = &g_array_index (lines, EmberTotalLine, i);

    add_title (grid, row, line->title, "counter");
    add_figure (grid, 1, row++, line->value.text, line->title);
    if (line->note != NULL)
      gtk_grid_attach (grid, ember_label_new (line->note, PANGO_ELLIPSIZE_END, "detail"), 0, row++,
                       2, 1);
  }
}

static void
show_counters (GtkGrid *grid, const EmberCounters *counters, guint32 id)
{
  gboolean has_self = id != EMBER_COUNTERS_ALL;

  add_title (grid, 0, _ ("Counters"), "heading");
  if (has_self) {
    gtk_widget_add_css_class (add_figure (grid, 1, 0, _ ("Total"), NULL), "dim-label");
    gtk_widget_add_css_class (add_figure (grid, 2, 0, _ ("Self"), NULL), "dim-label");
  }
  for (guint c = 0; c < counters->n_columns; c++) {
    const EmberCounterColumn *column = &counters->columns[c];

    /* Two counts of cycles leave little room. */
    gtk_widget_set_tooltip_text (
        add_title (grid, (int) c + 1, has_self ? column->heading : column->title, "counter"),
        column->title);
    for (int place = 1; place <= 1 + has_self; place++) {
      g_autofree char *meaning = ember_counters_dup_heading (counters, c, place == 1);
      EmberFigure figure = ember_counters_format (counters, c, id, place == 1);
      GtkWidget *label = add_figure (grid, place, (int) c + 1, figure.text, meaning);

      if (column->ratio != NULL && isnan (ember_counters_get_value (counters, c, id, place == 1)))
        gtk_widget_set_tooltip_text (label, _ ("Too few samples to tell"));
    }
  }
}

static void
show (gpointer owner, gpointer result)
{
  Figures *figures = result;
  GtkGrid *grid = NULL;

  if (figures->totals != NULL || figures->counters != NULL)
    grid = g_object_new (GTK_TYPE_GRID, "column-spacing", 12, "row-spacing", 4, NULL);
  if (figures->totals != NULL)
    show_totals (grid, figures->totals);
  else if (figures->counters != NULL)
    show_counters (grid, figures->counters, figures->id);
  adw_bin_set_child (owner, (GtkWidget *) grid);
  gtk_widget_set_visible (owner, grid != NULL);
  figures_free (figures);
}

static void
ember_counter_panel_class_init (EmberCounterPanelClass *klass)
{
}

static void
ember_counter_panel_init (EmberCounterPanel *self)
{
  gtk_widget_add_css_class (GTK_WIDGET (self), "counter-panel");
  gtk_widget_set_visible (GTK_WIDGET (self), FALSE);
  gtk_widget_set_hexpand (GTK_WIDGET (self), FALSE);
}

GtkWidget *
ember_counter_panel_new (EmberViewState *state)
{
  static const EmberDerivation derivation = { TRUE, compute, show, figures_free };
  GtkWidget *self = g_object_new (EMBER_TYPE_COUNTER_PANEL, NULL);

  ember_derive (state, self, &derivation);
  return self;
}
