/* Beside each row of an EmberCodeView: its total, that as a share, and its line or address. */
#pragma once

#include "ui/source/code-view.h"

#define EMBER_TYPE_COST_GUTTER (ember_cost_gutter_get_type ())
G_DECLARE_FINAL_TYPE (EmberCostGutter, ember_cost_gutter, EMBER, COST_GUTTER,
                      GtkSourceGutterRenderer)

/* Makes room for the figures of @page, which may be NULL. */
void ember_cost_gutter_fit (EmberCostGutter *self, const EmberCodePage *page);
