/* The bulk tables of a profile: plain columns, one value per row.
 *
 * Times are nanoseconds since the recording began. Fields are public for reading; only the
 * functions here change them. */
#pragma once

#include "profile/ids.h"

#define EMBER_MAX_WEIGHTS 32

/* The samples of one source. One row can carry several weights (time and cycles, bytes and
 * count), and each weight column can be a metric. In a frozen profile rows are sorted by time. */
typedef struct {
  gsize len;
  gint64 *time_ns;       /* all 0 where the profile has no times */
  EmberThreadId *thread; /* always valid: an import without threads has one nameless thread */
  EmberCpu *cpu;         /* or EMBER_NO_CPU */
  EmberStackId *stack;   /* always valid */
  guint64 *weights[EMBER_MAX_WEIGHTS];
  guint n_weights;
  gsize capacity;
} EmberSeries;

/* Why a thread left its CPU. Stored in captures: never renumber. */
typedef enum {
  EMBER_SLICE_CUT = 0, /* it did not: the recording was committed, lost records or ended */
  EMBER_SLICE_PREEMPTED = 1,
  EMBER_SLICE_BLOCKED = 2,
  EMBER_SLICE_EXITED = 3,
  EMBER_N_SLICE_ENDS
} EmberSliceEnd;

/* When which thread ran on which CPU. Slices of one CPU, or of one thread, do not overlap.
 * In a frozen profile rows are sorted by start. */
typedef struct {
  gsize len;
  gint64 *start_ns;
  gint64 *duration_ns;
  EmberThreadId *thread;
  EmberCpu *cpu;
  guint8 *end; /* EmberSliceEnd */
  gsize capacity;
} EmberSlices;

/* Makes room for @n more rows, which the caller fills. Returns the first of them. */
gsize ember_series_grow (EmberSeries *series, gsize n);
gsize ember_slices_grow (EmberSlices *slices, gsize n);

/* @weights has series->n_weights values. */
void ember_series_append (EmberSeries *series, gint64 time_ns, EmberThreadId thread, EmberCpu cpu,
                          EmberStackId stack, const guint64 *weights);
void ember_slices_append (EmberSlices *slices, gint64 start_ns, gint64 duration_ns,
                          EmberThreadId thread, EmberCpu cpu, EmberSliceEnd end);

/* The first row at or after @time_ns, or series->len. The series must be sorted. */
gsize ember_series_find (const EmberSeries *series, gint64 time_ns);

/* Stable, and one pass when the rows are in order already. */
void ember_series_sort (EmberSeries *series);
void ember_slices_sort (EmberSlices *slices);

void ember_series_clear (EmberSeries *series);
void ember_slices_clear (EmberSlices *slices);
