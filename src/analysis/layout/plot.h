/* A value that changes over time, indexed so that its least and most in a bin are found without
 * visiting every point. Once indexed it never changes, and any thread may read it. */
#pragma once

#include "analysis/ratios.h"

/* Where a plot is listed. */
typedef enum {
  EMBER_SECTION_MEMORY, /* under the threads of its group */
  EMBER_SECTION_HEAP,
  EMBER_SECTION_EVENTS,
  EMBER_SECTION_PROGRAM,
  EMBER_SECTION_PROCESSES, /* from here on, out of sight at first */
  EMBER_SECTION_MACHINE,
  EMBER_SECTION_CPU_USE,
  EMBER_SECTION_CPU_FREQUENCY,
  EMBER_SECTION_RECORDER,
  EMBER_N_SECTIONS,
} EmberSection;

/* Both are NaN where there is no value. */
typedef struct {
  double least;
  double most;
} EmberExtent;

#define EMBER_N_PLOT_LEVELS 7

typedef struct {
  char *title;
  char *short_title; /* enough under its section or group */
  char *note;        /* how it was worked out, or NULL */
  EmberSection section;
  EmberProcessId leader; /* in EMBER_SECTION_MEMORY: the process that names its group */
  EmberTrackUnit unit;
  gboolean is_rate; /* per second, which the unit may not say */
  gboolean is_ratio;
  EmberRatioStyle ratio_style;

  /* A value holds until the next point. */
  const gint64 *time_ns;
  const double *value;
  gsize len;
  GArray *own_times; /* where the points are not the profile's */
  GArray *own_values;

  EmberExtent extent;                       /* of all points */
  EmberExtent *levels[EMBER_N_PLOT_LEVELS]; /* private */
} EmberPlot;

/* Takes the strings of @plan. Without points in that, add some. Then index it. */
EmberPlot *ember_plot_new (const EmberPlot *plan);
/* In order of time. */
void ember_plot_add_point (EmberPlot *plot, gint64 time_ns, double value);
void ember_plot_index (EmberPlot *plot);
void ember_plot_free (EmberPlot *plot);

/* An indexed plot of just the points of a track, which @profile goes on owning. */
EmberPlot *ember_plot_new_for_track (const EmberProfile *profile, EmberTrackId id);

/* Fills @n_bins equal parts of a range. */
void ember_plot_measure (const EmberPlot *plot, gint64 from_ns, gint64 to_ns, EmberExtent *extents,
                         guint n_bins);
EmberFigure ember_plot_format (const EmberPlot *plot, double value);

/* "12.5 M/s", "3.10 MB/s" */
EmberFigure ember_format_rate (double per_second, EmberUnit unit);
