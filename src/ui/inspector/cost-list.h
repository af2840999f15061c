/* One section of the inspector: a heading, and a bar for each row. Hidden while it has none.
 *
 * Signal: "chosen" (guint id), when a row with an id is activated. */
#pragma once

#include <gtk/gtk.h>

#include "ui/inspector/inspection.h"

#define EMBER_TYPE_COST_LIST (ember_cost_list_get_type ())
G_DECLARE_FINAL_TYPE (EmberCostList, ember_cost_list, EMBER, COST_LIST, GtkBox)

/* Shows @n_folded rows until the user asks for more. */
EmberCostList *ember_cost_list_new (const char *title, guint n_folded);

/* @section must last until the next call. With @fold, a list that was unfolded is folded again. */
void ember_cost_list_show (EmberCostList *self, const EmberSection *section, gboolean fold);
