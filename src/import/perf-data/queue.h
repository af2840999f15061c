/* Reads all the records of a perf.data, and hands over the kernel's in order of time.
 *
 * perf copies one CPU's ring after the other, and marks each round of that. A record can be late by
 * a round at most, so only two rounds are ever in memory. */
#pragma once

#include "import/perf-data/kernel.h"

/* @record->event is an index of the header's events, its CPU may be EMBER_NO_CPU, and its time is 0
 * if it tells how things were at the start. @start_ns is the first time that is not 0. */
typedef void (*EmberQueueFunc) (const EmberPerfRecord *record, guint64 start_ns, gpointer data);

/* Counts what is lost or skipped in the import's profile, and warns of a cut or of damage. Fails
 * only where that comes before any sample. */
gboolean ember_perf_queue_run (EmberImport *import, EmberPerfHeader *header, EmberKernel *kernel,
                               EmberQueueFunc func, gpointer data, GError **error);
