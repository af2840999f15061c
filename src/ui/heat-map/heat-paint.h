/* How the heat map looks: a key on top, then the cells between their two axes. */
#pragma once

#include "analysis/layout/heat-grid.h"
#include "ui/drawing/paint.h"

typedef struct {
  GtkWidget *widget;
  const EmberHeatGrid *grid;
  const char *marked_name; /* of what the grid has marked, if anything */
  int line_height;
  EmberRect area; /* of the cells */
} EmberHeatScene;

/* Where the cells go in @widget. */
EmberRect ember_heat_get_area (GtkWidget *widget, int line_height);

/* The nearest cell, wherever the point is. */
guint ember_heat_scene_get_cell (const EmberHeatScene *scene, double x, double y);
EmberRect ember_heat_scene_get_rect (const EmberHeatScene *scene, guint cell);

void ember_heat_scene_paint (const EmberHeatScene *scene, GtkSnapshot *snapshot);
/* Outlines the patch of that time, and dims the rest. */
void ember_heat_scene_paint_range (const EmberHeatScene *scene, GtkSnapshot *snapshot,
                                   gint64 from_ns, gint64 to_ns);
