/* The books of the heap: turns allocations and releases, in order of time, into the metrics
 * "allocated", "allocations", "leaked" and "peak", and a heap track for each process.
 *
 * One thread's allocations on one stack within a step of time make one row. The rows of "leaked"
 * and "peak" bear the time of the allocation too, so a range of time picks the blocks that were
 * allocated in it. The peak is that of all processes together. One thread uses it. */
#pragma once

#include "profile/heap-metrics.h"
#include "profile/profile.h"

/* Beyond so many blocks at once, new ones count as allocated but not as held. */
#define EMBER_HEAP_MAX_BLOCKS ((gsize) 1 << 27)
#define EMBER_DIAGNOSTIC_UNFOLLOWED "unfollowed_blocks"

typedef struct _EmberHeap EmberHeap;

typedef struct {
  gint64 time_ns;
  EmberThreadId thread;
  EmberStackId stack;
  guint64 address; /* not 0 */
  guint64 bytes;
  guint64 count; /* 1, unless it is a sample that stands for more */
} EmberAllocation;

/* Adds the metrics "allocated" and "allocations" to @profile, which must outlive it. */
EmberHeap *ember_heap_new (EmberProfile *profile);
void ember_heap_free (EmberHeap *heap);

/* A block that was held at the same address is released. */
void ember_heap_allocate (EmberHeap *heap, const EmberAllocation *allocation);

/* FALSE if no such block is held, which changes nothing. Otherwise @released, unless it is NULL,
 * becomes an allocation with a count of 0: one that takes the release back. */
gboolean ember_heap_release (EmberHeap *heap, EmberProcessId process, guint64 address,
                             gint64 time_ns, EmberAllocation *released);

/* Only saves time: a block at @address is about to be allocated or released. */
void ember_heap_foresee (const EmberHeap *heap, EmberProcessId process, guint64 address);

/* What the process still holds has leaked, unless it ended by running another program. */
void ember_heap_end_process (EmberHeap *heap, EmberProcessId process, gint64 time_ns,
                             gboolean by_exec);

/* Puts the rows and points so far into the profile, before a commit. */
void ember_heap_flush (EmberHeap *heap);

/* Flushes, and adds the metrics "leaked" and "peak". What the processes that have not ended hold
 * has leaked too. Only freeing may follow. */
void ember_heap_finish (EmberHeap *heap);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (EmberHeap, ember_heap_free)
