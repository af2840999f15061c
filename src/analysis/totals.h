/* The events' counts over a whole recording, and their ratios, as people read them. */
#pragma once

#include "analysis/ratios.h"

typedef struct {
  char *title;       /* an event's name, or a ratio's title */
  EmberFigure value; /* a dash if the event never ran */
  char *note;        /* "scaled: counted 57.1% of the time", "never counted"; or NULL */
} EmberTotalLine;

/* An array of EmberTotalLine: the events, then those of their ratios that have a value. */
GArray *ember_describe_totals (const EmberProfile *profile);

/* Of one of ember_find_total_ratios(), from the scaled counts. NaN if either never ran. */
double ember_total_ratio_compute (const EmberProfile *profile, const EmberRatio *ratio);
