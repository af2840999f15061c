/* Merges the rings' records by time, and enters them in the books of the heap. It needs no running
 * program, and takes any bytes. */
#pragma once

#include "ingest/heap.h"
#include "ingest/ingest.h"
#include "record/allocations/exchange.h"

#define EMBER_DIAGNOSTIC_BAD_ALLOCATIONS "malformed_allocation_records"
#define EMBER_DIAGNOSTIC_MISSED_ALLOCATIONS "missed_allocation_calls"

typedef struct _EmberStreams EmberStreams;

typedef struct {
  void (*free_chunk) (gpointer data, EmberChunk *chunk);
  /* A process has said that it is watched; or, with @is_bypassed, that it has its own malloc. */
  void (*greet) (gpointer data, EmberProcessId process, gboolean is_bypassed);
  void (*vacate) (gpointer data, guint32 ring);
} EmberStreamsHost;

/* @interval_bytes is what the programs sample by, or 0. */
EmberStreams *ember_streams_new (EmberProfile *profile, EmberHeap *heap, guint64 interval_bytes,
                                 const EmberStreamsHost *host, gpointer data);
void ember_streams_free (EmberStreams *streams);

/* Takes @chunk, whose ring is below EMBER_HEAP_N_RINGS. */
void ember_streams_add (EmberStreams *streams, EmberChunk *chunk);

/* Enters the records up to @time_ns, on their clock. @ingest must have had every fork, exec, exit
 * and mapping before that time, and none after. */
void ember_streams_advance (EmberStreams *streams, EmberIngest *ingest, guint64 time_ns);

/* Closes the books of the processes that @ingest has seen end. */
void ember_streams_reap (EmberStreams *streams, EmberIngest *ingest);

/* How many of the processes have not. */
guint ember_streams_count_running (const EmberStreams *streams);
