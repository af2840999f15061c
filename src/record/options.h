/* What to record, and how far a recording has got. */
#pragma once

#include <glib.h>

#define EMBER_DEFAULT_FREQUENCY_HZ 997
#define EMBER_MAX_FREQUENCY_HZ 100000
#define EMBER_MAX_ALLOCATION_INTERVAL_BYTES ((guint64) 1 << 30)

/* In a capture with allocations: "all", or the bytes between their samples. */
#define EMBER_PROPERTY_ALLOCATIONS "allocations"

typedef enum {
  EMBER_UNWIND_MODE_AUTO,  /* copy stacks where that is allowed, else follow frame pointers */
  EMBER_UNWIND_MODE_FP,    /* frame pointers only */
  EMBER_UNWIND_MODE_DWARF, /* copy stacks, or fail */
} EmberUnwindMode;

typedef enum {
  EMBER_WAITS_AUTO, /* on, except for the whole system */
  EMBER_WAITS_ON,
  EMBER_WAITS_OFF,
} EmberWaitsMode;

typedef enum {
  EMBER_AUTHORISE_AGENT,    /* through the desktop's polkit agent */
  EMBER_AUTHORISE_TERMINAL, /* likewise, or on the terminal where there is no agent */
  EMBER_AUTHORISE_NEVER,
} EmberAuthorise;

/* Set argv, pids or whole_system; whole_system may go with argv. Zeros are the defaults. */
typedef struct {
  const char *const *argv;
  const char *directory;
  const char *const *environment; /* NAME=VALUE, on top of ours */
  /* Above 0: the command's output and errors go there, its input is /dev/null, and it gets a
   * session of its own. Otherwise it shares our terminal. Must stay open while the recording runs.
   */
  int output_fd;

  const gint32 *pids;
  guint n_pids;
  gboolean whole_system;

  guint frequency_hz;
  EmberUnwindMode unwind;
  EmberWaitsMode waits;
  /* Events or presets in perf's spelling, separated by commas; or NULL. */
  const char *events;                /* to sample on, besides CPU time */
  const char *counters;              /* to read with each sample of CPU time */
  gint64 duration_ns;                /* 0: until stopped, or the target ends */
  gboolean allocations;              /* needs argv */
  guint64 allocation_interval_bytes; /* 0: each of them; else about one in so many bytes */
  gboolean no_marks;                 /* the command is not asked for its marks, counters and logs */
  EmberAuthorise authorise;
  gboolean no_source; /* the capture gets no source text, for sharing */
} EmberRecordOptions;

typedef enum {
  EMBER_PHASE_AUTHORISING,
  EMBER_PHASE_RECORDING,
  EMBER_PHASE_LINGERING, /* still recording: the target has ended, but not all that it started */
  EMBER_PHASE_FINISHING, /* ending the command, naming functions */
} EmberRecordPhase;

typedef struct {
  EmberRecordPhase phase;
  gint64 elapsed_ns;
  guint64 n_samples;
  guint64 n_lost;
  int exit_status; /* the command's, as a shell gives it; 0 if the stop ended it */
} EmberRecordStatus;
