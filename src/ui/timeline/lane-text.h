/* What the timeline says about a lane. Ranges are never empty. */
#pragma once

#include <gtk/gtk.h>

#include "analysis/layout/occurrences.h"
#include "analysis/layout/spans.h"

char *ember_lane_get_name (const EmberLane *lane, const EmberActivity *activity);
/* What follows the name: a pid, a count or a type of core. May be empty. */
EmberFigure ember_lane_get_detail (const EmberLane *lane, const EmberActivity *activity);
/* A CPU's utilisation, what threads have of the metric, or a count. May be empty. */
EmberFigure ember_lane_get_figure (const EmberLane *lane, const EmberActivity *activity,
                                   gint64 from_ns, gint64 to_ns);
/* Whether its heights and figure are of events, and not of time. */
gboolean ember_lane_shows_events (const EmberLane *lane, const EmberActivity *activity);

/* The highest in that range. */
EmberFigure ember_plot_describe_value (const EmberPlot *plot, gint64 from_ns, gint64 to_ns);
/* Its name, or the level of a log. */
char *ember_mark_get_title (const EmberProfile *profile, guint32 mark);
/* A sentence or two. */
char *ember_span_describe (const EmberSpan *span, const EmberActivity *activity);

/* Adds lines on how often the function was sampled there and how long it waited, if at all. */
void ember_lane_describe_occurrences (GString *text, const EmberLane *lane,
                                      const EmberOccurrences *occurrences, gint64 from_ns,
                                      gint64 to_ns);
void ember_text_add_line (GString *text, const char *format, ...) G_GNUC_PRINTF (2, 3);
