/* The code that one process generated, as its perf map file and its jitdump describe it. Private to
 * this module. */
#pragma once

#include "symbols/sink.h"

/* When an address was seen, in CLOCK_MONOTONIC; both ends included. */
typedef struct {
  gint64 first_ns;
  gint64 last_ns;
} EmberTimeSpan;

typedef struct _EmberJit EmberJit;

EmberJit *ember_jit_new (void);
void ember_jit_free (EmberJit *jit);

/* Takes @fd, a file of either kind. */
void ember_jit_add_file (EmberJit *jit, int fd);
gboolean ember_jit_has_files (const EmberJit *jit);

/* Reads what was appended since the last call. Returns whether any code is known. */
gboolean ember_jit_update (EmberJit *jit);

/* The one function that was at @address while it was @seen, which is NULL if that is not known.
 * EMBER_NONE if there was none, or there may have been several. */
EmberFunctionId ember_jit_find (const EmberJit *jit, guint64 address, const EmberTimeSpan *seen,
                                const EmberSink *sink);
