/* Spreads independent pieces of work over the CPUs. */
#pragma once

#include <glib.h>

typedef void (*EmberPieceFunc) (guint piece, gpointer data);

/* Calls @func for each piece from 0 up, on at most @max_threads threads, the caller's among them.
 * Returns when all are done. Put the largest first, so that none is left to run alone. */
void ember_run_in_parallel (guint n_pieces, guint max_threads, EmberPieceFunc func, gpointer data);
