/* The bulk tables of a profile: plain columns, one value per row.
 *
 * Times are nanoseconds since the recording began. Fields are public for reading; only the
 * functions here change them. */
#pragma once

#include "profile/ids.h"

#define EMBER_MAX_WEIGHTS 32
#define EMBER_MAX_SERIES_COLUMNS (EMBER_MAX_WEIGHTS + 8)

/* Why a thread was not running. Stored in captures, like the next: never renumber. */
typedef enum {
  EMBER_WAIT_BLOCKED = 0,   /* its stack tells for what: a lock, a timer, a disk */
  EMBER_WAIT_PREEMPTED = 1, /* runnable: it had to give up its CPU */
  EMBER_WAIT_WOKEN = 2,     /* runnable: it was woken or is new, and has no CPU yet */
  EMBER_N_WAIT_STATES
} EmberWaitState;

/* What ended a wait. A blocked row and the woken row after it say the same. */
typedef enum {
  EMBER_WAKE_UNKNOWN = 0,   /* not recorded; also for a thread that was preempted */
  EMBER_WAKE_THREAD = 1,    /* the waker is an EmberThreadId */
  EMBER_WAKE_OUTSIDER = 2,  /* the waker is one of the profile's outsiders, or EMBER_NONE */
  EMBER_WAKE_INTERRUPT = 3, /* a timer or a device */
  EMBER_WAKE_NOT_YET = 4,   /* still under way at the end, or at a commit */
  EMBER_N_WAKES
} EmberWake;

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

  /* In the series of waits a row is a span, and its one weight is its length. Its CPU is the one
   * that the thread left, or for a runnable thread the one that it got. A thread's waits and slices
   * cover its life without overlap, except where records were lost. */
  gboolean holds_waits;
  guint8 *state; /* EmberWaitState */
  guint8 *wake;  /* EmberWake */
  guint32 *waker;
  EmberStackId *waker_stack; /* where a waking thread was, or EMBER_NONE */
} EmberSeries;

/* One row of the series of waits. */
typedef struct {
  gint64 time_ns;
  gint64 duration_ns;
  EmberThreadId thread;
  EmberCpu cpu;
  EmberStackId stack;
  EmberWaitState state;
  EmberWake wake;
  guint32 waker;
  EmberStackId waker_stack;
} EmberWait;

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
void ember_series_append_wait (EmberSeries *series, const EmberWait *wait);
EmberWait ember_series_get_wait (const EmberSeries *series, gsize row);
void ember_slices_append (EmberSlices *slices, gint64 start_ns, gint64 duration_ns,
                          EmberThreadId thread, EmberCpu cpu, EmberSliceEnd end);

/* The first row at or after @time_ns, or series->len. The series must be sorted. */
gsize ember_series_find (const EmberSeries *series, gint64 time_ns);

/* Stable, and one pass when the rows are in order already. */
void ember_series_sort (EmberSeries *series);
void ember_slices_sort (EmberSlices *slices);

/* Makes one row again of each wait that commits have cut. The series must be sorted. */
void ember_series_join_waits (EmberSeries *series, guint32 n_threads);

void ember_series_clear (EmberSeries *series);
void ember_slices_clear (EmberSlices *slices);
