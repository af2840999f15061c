/* What the timeline says about a lane. Ranges are never empty. */
#pragma once

#include <gtk/gtk.h>

#include "analysis/format.h"
#include "analysis/layout/lanes.h"
#include "analysis/layout/occurrences.h"

char *ember_lane_get_name (const EmberLane *lane, const EmberActivity *activity);
/* What follows the name: a pid or a count. May be empty. */
EmberFigure ember_lane_get_detail (const EmberLane *lane, const EmberActivity *activity);
/* A CPU's utilisation, or the CPU time of threads. Empty for a fold. */
EmberFigure ember_lane_get_figure (const EmberLane *lane, const EmberActivity *activity,
                                   gint64 from_ns, gint64 to_ns);

/* Adds a line on how often the function was sampled there, if it was. */
void ember_lane_describe_occurrences (GString *text, const EmberLane *lane,
                                      const EmberOccurrences *occurrences, gint64 from_ns,
                                      gint64 to_ns);

/* With @at_pointer, the range is one pixel's. @occurrences may be NULL. */
void ember_lane_fill_tooltip (const EmberLane *lane, const EmberActivity *activity,
                              const EmberOccurrences *occurrences, gint64 from_ns, gint64 to_ns,
                              gboolean at_pointer, GtkTooltip *tooltip);
