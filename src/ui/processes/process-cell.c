#include "ui/processes/process-cell.h"

#include <glib/gi18n.h>

#include "profile/imported.h"
#include "ui/app/widgets.h"
#include "ui/model/wording.h"
#include "ui/tables/table-cell.h"

#define MAX_TOOLTIP_CHARACTERS 1000

static gboolean
on_query_tooltip (GtkLabel *cell, int x, int y, gboolean by_keyboard, GtkTooltip *tooltip)
{
  gtk_tooltip_set_text (tooltip, gtk_label_get_text (cell));
  return pango_layout_is_ellipsized (gtk_label_get_layout (cell));
}

GtkWidget *
ember_process_cell_new (EmberProcessKey column)
{
  gboolean is_text = column == EMBER_PROCESS_NAME || column == EMBER_PROCESS_COMMAND_LINE;
  GtkWidget *cell;

  if (column == EMBER_PROCESS_COST) {
    cell = ember_table_cell_new (EMBER_SORT_TOTAL, FALSE);
  } else {
    cell = g_object_new (GTK_TYPE_LABEL, "xalign", is_text ? 0.0 : 1.0, "single-line-mode", TRUE,
                         "ellipsize", is_text ? PANGO_ELLIPSIZE_END : PANGO_ELLIPSIZE_NONE, NULL);
    ember_widget_set_class (cell, "numeric", !is_text);
    g_signal_connect (cell, "query-tooltip", G_CALLBACK (on_query_tooltip), NULL);
  }
  g_object_set_data (G_OBJECT (cell), "column", GUINT_TO_POINTER (column));
  return cell;
}

static EmberFigure
get_figure (EmberProcessKey column, const EmberProfile *profile, const EmberProcessRow *row)
{
  const EmberProcess *process = &profile->processes[row->id];

  if (column == EMBER_PROCESS_PID)
    return process->pid != EMBER_NO_PID ? ember_figure ("%d", process->pid) : ember_figure ("–");
  if (column == EMBER_PROCESS_MEMORY && row->peak_bytes > 0)
    return ember_format_weight (row->peak_bytes, EMBER_UNIT_BYTES);
  if (column == EMBER_PROCESS_MEMORY || !profile->has_times)
    return ember_figure ("–");
  return column == EMBER_PROCESS_START ? ember_process_format_start (process)
                                       : ember_process_format_lifetime (profile, process);
}

/* The focus rests on a row, so that is what a screen reader reads. GTK wraps each cell in it. */
static void
name_row (GtkWidget *cell, const EmberCallTree *tree, const EmberProcessRow *row)
{
  const EmberProcess *process = &tree->profile->processes[row->id];
  GtkWidget *wrapper = gtk_widget_get_parent (cell);
  g_autofree char *name = g_strdup_printf (
      _ ("%s (%d), cost %s, lifetime %s, peak memory %s: %s"), process->name, process->pid,
      ember_format_weight (row->weight, ember_tree_get_unit (tree)).text,
      get_figure (EMBER_PROCESS_LIFETIME, tree->profile, row).text,
      get_figure (EMBER_PROCESS_MEMORY, tree->profile, row).text,
      process->command_line != NULL ? process->command_line : "");

  if (wrapper != NULL && gtk_widget_get_parent (wrapper) != NULL)
    ember_widget_set_accessible_name (gtk_widget_get_parent (wrapper), name);
}

static void
show_text (GtkWidget *cell, const char *text)
{
  g_autofree char *shorter = text != NULL ? ember_cut_middle (text, MAX_TOOLTIP_CHARACTERS) : NULL;

  gtk_widget_set_has_tooltip (cell, text != NULL);
  gtk_label_set_text (GTK_LABEL (cell),
                      shorter != NULL ? g_strdelimit (shorter, "\n\r\t", ' ') : "–");
}

void
ember_process_cell_show (GtkWidget *cell, const EmberCallTree *tree, const EmberProcessRow *row,
                         guint64 whole)
{
  EmberProcessKey column = GPOINTER_TO_UINT (g_object_get_data (G_OBJECT (cell), "column"));
  const EmberProcess *process = &tree->profile->processes[row->id];

  if (column == EMBER_PROCESS_COST) {
    EmberTableRow cost = {
      .subject = { .total = row->weight, .whole = whole, .unit = ember_tree_get_unit (tree) },
    };
    ember_table_cell_show (EMBER_TABLE_CELL (cell), &cost, (EmberIndent){ 0 });
  } else if (column == EMBER_PROCESS_NAME) {
    show_text (cell, process->name);
    name_row (cell, tree, row);
  } else if (column == EMBER_PROCESS_COMMAND_LINE) {
    show_text (cell, process->command_line);
  } else {
    gtk_label_set_text (GTK_LABEL (cell), get_figure (column, tree->profile, row).text);
  }
}
