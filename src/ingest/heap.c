#include "ingest/heap.h"

#include <math.h>
#include <string.h>

#include "ingest/blocks.h"
#include "profile/pair-index.h"

/* What one thread allocated on one stack in one step of time. */
typedef struct {
  gint64 time_ns;
  EmberThreadId thread; /* EMBER_NONE while it is spare */
  EmberStackId stack;
  guint64 held;
  /* What it held at the peak numbered @peak. At any later one it held what it holds now, so a new
   * peak costs nothing. */
  guint64 at_peak;
  guint64 peak;
  guint64 leaked;
  guint32 n_blocks;
} Batch;

/* A batch of the step that is under way. */
typedef struct {
  guint32 batch;
  guint64 weights[2]; /* bytes, and count */
} OpenBatch;

typedef struct {
  EmberBlocks blocks;
  guint64 held;
  EmberTrackId track;
  /* Its changes in this step. */
  gboolean has_changed;
  gint64 first_ns;
  gint64 last_ns;
  gint64 highest_ns;
  guint64 first;
  guint64 highest;
} Owner;

struct _EmberHeap {
  EmberProfile *profile;
  EmberSeriesId series;
  GPtrArray *owners; /* by EmberProcessId; NULL for one that holds nothing */
  GPtrArray *changed;
  GArray *batches;
  GArray *spare; /* indices of batches */
  guint sweep_at;
  GArray *open;
  EmberPairIndex open_index;
  gint64 step_end_ns;
  gsize n_blocks;
  guint64 held;
  guint64 peak_bytes;
  guint64 n_peaks;
};

static void
owner_free (gpointer data)
{
  Owner *owner = data;

  if (owner != NULL)
    ember_blocks_clear (&owner->blocks);
  g_free (owner);
}

EmberHeap *
ember_heap_new (EmberProfile *profile)
{
  EmberHeap *heap = g_new0 (EmberHeap, 1);

  heap->profile = profile;
  heap->series = ember_profile_add_series (profile, 2);
  heap->owners = g_ptr_array_new_with_free_func (owner_free);
  heap->changed = g_ptr_array_new ();
  heap->batches = g_array_new (FALSE, FALSE, sizeof (Batch));
  heap->spare = g_array_new (FALSE, FALSE, sizeof (guint32));
  heap->open = g_array_new (FALSE, FALSE, sizeof (OpenBatch));
  ember_profile_add_metric (
      profile, &(EmberMetric){ EMBER_METRIC_ALLOCATED, EMBER_UNIT_BYTES, heap->series, 0, FALSE });
  ember_profile_add_metric (profile, &(EmberMetric){ EMBER_METRIC_ALLOCATIONS, EMBER_UNIT_COUNT,
                                                     heap->series, 1, FALSE });
  return heap;
}

void
ember_heap_free (EmberHeap *heap)
{
  g_ptr_array_unref (heap->owners);
  g_ptr_array_unref (heap->changed);
  g_array_unref (heap->batches);
  g_array_unref (heap->spare);
  g_array_unref (heap->open);
  ember_pair_index_clear (&heap->open_index);
  g_free (heap);
}

static Batch *
batch_at (const EmberHeap *heap, guint32 index)
{
  return &g_array_index (heap->batches, Batch, index);
}

/* To be called before what it holds changes. */
static Batch *
settle (const EmberHeap *heap, guint32 index)
{
  Batch *batch = batch_at (heap, index);

  if (batch->peak != heap->n_peaks) {
    batch->at_peak = batch->held;
    batch->peak = heap->n_peaks;
  }
  return batch;
}

/* Keeps memory in proportion to what is held, and not to how long the program has run. */
static void
sweep (EmberHeap *heap)
{
  for (guint32 i = 0; i < heap->batches->len; i++) {
    Batch *batch = settle (heap, i);

    if (batch->thread != EMBER_NONE && batch->n_blocks == 0 && batch->at_peak == 0 &&
        batch->leaked == 0) {
      batch->thread = EMBER_NONE;
      g_array_append_val (heap->spare, i);
    }
  }
  heap->sweep_at = 2 * (heap->batches->len - heap->spare->len) + heap->batches->len / 4;
}

/* The first, the highest and the last value of a step stand for all of them. */
static void
draw (EmberHeap *heap, Owner *owner)
{
  EmberPoints *points = &heap->profile->points;

  if (!owner->has_changed)
    return;
  if (owner->first_ns < owner->highest_ns)
    ember_points_append (points, owner->track, owner->first_ns, (double) owner->first);
  ember_points_append (points, owner->track, owner->highest_ns, (double) owner->highest);
  if (owner->held != owner->highest)
    ember_points_append (points, owner->track, owner->last_ns, (double) owner->held);
  owner->has_changed = FALSE;
}

void
ember_heap_flush (EmberHeap *heap)
{
  for (guint i = 0; i < heap->open->len; i++) {
    const OpenBatch *open = &g_array_index (heap->open, OpenBatch, i);
    const Batch *batch = batch_at (heap, open->batch);

    if (open->weights[1] > 0)
      ember_series_append (&heap->profile->series[heap->series], batch->time_ns, batch->thread,
                           EMBER_NO_CPU, batch->stack, open->weights);
  }
  if (heap->open->len * 16 < heap->open_index.n_slots)
    ember_pair_index_clear (&heap->open_index);
  else if (heap->open->len > 0)
    memset (heap->open_index.slots, 0, heap->open_index.n_slots * sizeof (EmberPairSlot));
  heap->open_index.n_used = 0;
  g_array_set_size (heap->open, 0);

  for (guint i = 0; i < heap->changed->len; i++)
    draw (heap, heap->changed->pdata[i]);
  g_ptr_array_set_size (heap->changed, 0);
  if (heap->batches->len - heap->spare->len > heap->sweep_at)
    sweep (heap);
}

static void
advance_to (EmberHeap *heap, gint64 time_ns)
{
  if (time_ns >= heap->step_end_ns) {
    /* Finer at first, for a program that ends soon. */
    gint64 step_ns = EMBER_HEAP_STEP_NS / (time_ns < 10 * EMBER_HEAP_STEP_NS ? 10 : 1);

    ember_heap_flush (heap);
    heap->step_end_ns = time_ns - time_ns % step_ns + step_ns;
  }
}

static Owner *
find_owner (const EmberHeap *heap, EmberProcessId process)
{
  return process < heap->owners->len ? heap->owners->pdata[process] : NULL;
}

void
ember_heap_foresee (const EmberHeap *heap, EmberProcessId process, guint64 address)
{
  const Owner *owner = find_owner (heap, process);

  if (owner != NULL)
    ember_blocks_prefetch (&owner->blocks, address);
}

static Owner *
get_owner (EmberHeap *heap, EmberProcessId process)
{
  Owner *owner = find_owner (heap, process);

  if (owner != NULL)
    return owner;
  if (process >= heap->owners->len)
    g_ptr_array_set_size (heap->owners, (gint) process + 1);
  heap->owners->pdata[process] = owner = g_new0 (Owner, 1);
  owner->track = ember_profile_add_track (
      heap->profile,
      &(EmberTrack){ .kind = EMBER_TRACK_HEAP, .cpu = EMBER_NO_CPU, .process = process });
  return owner;
}

static void
note_change (EmberHeap *heap, Owner *owner, gint64 time_ns)
{
  if (!owner->has_changed) {
    g_ptr_array_add (heap->changed, owner);
    owner->first_ns = time_ns;
    owner->first = owner->held;
  }
  if (!owner->has_changed || owner->held > owner->highest) {
    owner->highest_ns = time_ns;
    owner->highest = owner->held;
  }
  owner->has_changed = TRUE;
  owner->last_ns = time_ns;
}

static OpenBatch *
open_batch (EmberHeap *heap, const EmberAllocation *allocation)
{
  guint32 index = ember_pair_index_intern (&heap->open_index, allocation->thread, allocation->stack,
                                           heap->open->len);

  if (index == heap->open->len) {
    OpenBatch open = { heap->batches->len, { 0, 0 } };

    if (heap->spare->len > 0) {
      open.batch = g_array_index (heap->spare, guint32, heap->spare->len - 1);
      g_array_set_size (heap->spare, heap->spare->len - 1);
    } else {
      g_array_set_size (heap->batches, open.batch + 1);
    }
    *batch_at (heap, open.batch) = (Batch){ .time_ns = allocation->time_ns,
                                            .thread = allocation->thread,
                                            .stack = allocation->stack };
    g_array_append_val (heap->open, open);
  }
  return &g_array_index (heap->open, OpenBatch, index);
}

static Batch *
drop (EmberHeap *heap, Owner *owner, const EmberBlock *block)
{
  Batch *batch = settle (heap, block->batch);

  batch->held -= block->bytes;
  batch->n_blocks--;
  owner->held -= block->bytes;
  heap->held -= block->bytes;
  heap->n_blocks--;
  return batch;
}

void
ember_heap_allocate (EmberHeap *heap, const EmberAllocation *allocation)
{
  advance_to (heap, allocation->time_ns);

  Owner *owner = get_owner (heap, heap->profile->threads[allocation->thread].process);
  OpenBatch *open = open_batch (heap, allocation);
  EmberBlock block;

  open->weights[0] += allocation->count > 0 ? allocation->bytes : 0;
  open->weights[1] += allocation->count;
  if (ember_blocks_take (&owner->blocks, allocation->address, &block))
    drop (heap, owner, &block);
  if (heap->n_blocks == EMBER_HEAP_MAX_BLOCKS || allocation->address == 0) {
    ember_profile_count (heap->profile, EMBER_DIAGNOSTIC_UNFOLLOWED, 1);
    return;
  }

  Batch *batch = settle (heap, open->batch);
  ember_blocks_add (&owner->blocks,
                    &(EmberBlock){ allocation->address, allocation->bytes, open->batch });
  batch->held += allocation->bytes;
  batch->n_blocks++;
  owner->held += allocation->bytes;
  heap->held += allocation->bytes;
  heap->n_blocks++;
  if (heap->held > heap->peak_bytes) {
    heap->peak_bytes = heap->held;
    heap->n_peaks++;
  }
  note_change (heap, owner, allocation->time_ns);
}

gboolean
ember_heap_release (EmberHeap *heap, EmberProcessId process, guint64 address, gint64 time_ns,
                    EmberAllocation *released)
{
  Owner *owner = find_owner (heap, process);
  EmberBlock block;

  if (owner == NULL || !ember_blocks_take (&owner->blocks, address, &block))
    return FALSE;
  advance_to (heap, time_ns);

  const Batch *batch = drop (heap, owner, &block);
  if (released != NULL)
    *released = (EmberAllocation){ time_ns, batch->thread, batch->stack, address, block.bytes, 0 };
  note_change (heap, owner, time_ns);
  return TRUE;
}

static void
drop_all (EmberHeap *heap, Owner *owner, gboolean as_leaks)
{
  for (gsize i = 0; i < owner->blocks.n_slots; i++) {
    const EmberBlock *block = &owner->blocks.slots[i];

    if (block->address != 0)
      drop (heap, owner, block)->leaked += as_leaks ? block->bytes : 0;
  }
}

void
ember_heap_end_process (EmberHeap *heap, EmberProcessId process, gint64 time_ns, gboolean by_exec)
{
  Owner *owner = find_owner (heap, process);

  if (owner == NULL)
    return;
  draw (heap, owner);
  g_ptr_array_remove_fast (heap->changed, owner);
  ember_points_append (&heap->profile->points, owner->track, MAX (time_ns, owner->last_ns), NAN);
  drop_all (heap, owner, !by_exec);
  g_clear_pointer (&heap->owners->pdata[process], owner_free);
}

static EmberSeriesId
add_metric_of_bytes (EmberProfile *profile, const char *name)
{
  EmberSeriesId series = ember_profile_add_series (profile, 1);

  ember_profile_add_metric (profile, &(EmberMetric){ name, EMBER_UNIT_BYTES, series, 0, FALSE });
  return series;
}

static void
add_row (EmberSeries *series, const Batch *batch, guint64 bytes)
{
  if (bytes > 0)
    ember_series_append (series, batch->time_ns, batch->thread, EMBER_NO_CPU, batch->stack, &bytes);
}

void
ember_heap_finish (EmberHeap *heap)
{
  EmberProfile *profile = heap->profile;
  EmberSeriesId leaked = add_metric_of_bytes (profile, EMBER_METRIC_LEAKED);
  EmberSeriesId peak = add_metric_of_bytes (profile, EMBER_METRIC_PEAK);

  ember_heap_flush (heap);
  for (guint i = 0; i < heap->owners->len; i++)
    if (heap->owners->pdata[i] != NULL)
      drop_all (heap, heap->owners->pdata[i], TRUE);
  for (guint32 i = 0; i < heap->batches->len; i++) {
    const Batch *batch = settle (heap, i);

    add_row (&profile->series[leaked], batch, batch->leaked);
    add_row (&profile->series[peak], batch, batch->at_peak);
  }
  ember_series_sort (&profile->series[leaked]);
  ember_series_sort (&profile->series[peak]);
}
