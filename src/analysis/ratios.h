/* The ratios that a profile's counts allow: instructions per cycle, miss rates.
 *
 * Events go together only when they count the same thing: `cycles:u` never divides `instructions`,
 * nor `cpu_atom/cycles/` `cpu_core/instructions/`. */
#pragma once

#include "analysis/format.h"
#include "analysis/samples.h"

typedef enum {
  EMBER_RATIO_PLAIN,        /* "1.43" */
  EMBER_RATIO_SHARE,        /* "2.7%" */
  EMBER_RATIO_PER_THOUSAND, /* "4.10" */
} EmberRatioStyle;

typedef struct {
  char *name;        /* for scripts: "instructions_per_cycle", "cpu_core/cache_miss_rate:u" */
  char *title;       /* translated: "Instructions per cycle", "Cache miss rate (cpu_core, u)" */
  char *short_title; /* for the head of a column: "IPC" */
  EmberMetricId numerator;
  EmberMetricId denominator;
  EmberRatioStyle style;
  guint min_samples;      /* fewer give only noise */
  gboolean read_together; /* with the same samples, and not sampled on each by itself */
} EmberRatio;

/* An array of EmberRatio, perhaps empty, the most telling first. */
GArray *ember_find_ratios (const EmberProfile *profile);
/* Likewise for profile->totals, which the numerator and denominator then index. */
GArray *ember_find_total_ratios (const EmberProfile *profile);

/* A share is a fraction of 1. NaN if the denominator is 0, or there are too few samples for more
 * than noise. */
double ember_ratio_compute (const EmberRatio *ratio, EmberSum numerator, EmberSum denominator);

/* A dash for NaN. */
EmberFigure ember_ratio_format (const EmberRatio *ratio, double value);
