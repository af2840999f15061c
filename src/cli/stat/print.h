/* The counts of `stat`, as text or as JSON. */
#pragma once

#include <stdio.h>

#include "record/counting/counting.h"

typedef struct {
  FILE *out;
  const EmberCountOptions *options;
  const EmberCounting *counting;
  guint n_intervals; /* printed so far */
} EmberStatPrinter;

/* Each prints any number of intervals, and then the whole once. */
void ember_stat_print_interval (const EmberStatPrinter *printer, const EmberCounts *counts);
void ember_stat_print_whole (const EmberStatPrinter *printer, const EmberCounts *counts);
void ember_stat_print_json_interval (const EmberStatPrinter *printer, const EmberCounts *counts);
void ember_stat_print_json_whole (const EmberStatPrinter *printer, const EmberCounts *counts);
