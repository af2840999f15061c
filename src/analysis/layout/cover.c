#include "analysis/layout/cover.h"

#include <string.h>

#define ROWS_PER_CHECKPOINT 32

/* A place in a track. Each slice accounts for the time from its start to that of the next. */
typedef struct {
  const EmberCover *track;
  const EmberCoverSource *source;
  guint32 at;
  gint64 before_ns[EMBER_N_CHANNELS]; /* of the slices before that one */
} Cursor;

static inline guint
count_channels (const EmberCover *track)
{
  return track->by_process ? EMBER_N_CHANNELS : EMBER_N_STATES;
}

static inline gint64
start_of (const Cursor *cursor, guint32 at)
{
  return cursor->source->slices->start_ns[cursor->track->rows[at]];
}

static inline gint64 *
checkpoint (const EmberCover *track, guint32 index)
{
  return &track->checkpoints[(gsize) index * (count_channels (track) + 1)];
}

/* Adds what the slice @at accounts for up to @time_ns. */
static inline void
account (const EmberCover *track, const EmberCoverSource *source, guint32 at, gint64 time_ns,
         gint64 *sums_ns)
{
  const EmberSlices *slices = source->slices;
  guint32 row = track->rows[at];
  gint64 start_ns = slices->start_ns[row];
  gint64 on_ns = MAX (0, MIN (time_ns - start_ns, slices->duration_ns[row]));

  if (track->by_process) {
    sums_ns[source->thread_channel[slices->thread[row]]] += on_ns;
    return;
  }

  sums_ns[source->cpu_passes[slices->cpu[row]] ? EMBER_STATE_RUNNING : EMBER_STATE_FILTERED] +=
      on_ns;
  if (slices->end[row] == EMBER_SLICE_PREEMPTED || slices->end[row] == EMBER_SLICE_BLOCKED) {
    gint64 until_ns = MIN (time_ns, source->profile->threads[slices->thread[row]].end_ns);
    gboolean blocked = slices->end[row] == EMBER_SLICE_BLOCKED;

    if (until_ns > start_ns + on_ns)
      sums_ns[blocked ? EMBER_STATE_WAITING : EMBER_STATE_RUNNABLE] += until_ns - start_ns - on_ns;
  }
}

static inline void
step (Cursor *cursor)
{
  account (cursor->track, cursor->source, cursor->at, start_of (cursor, cursor->at + 1),
           cursor->before_ns);
  cursor->at++;
}

/* Moves on to the last slice that starts by @time_ns. */
static void
seek (Cursor *cursor, gint64 time_ns)
{
  guint32 len = cursor->track->len;
  guint32 low = cursor->at / ROWS_PER_CHECKPOINT + 1;
  guint32 high = (len - 1) / ROWS_PER_CHECKPOINT;

  if (low <= high && *checkpoint (cursor->track, low) <= time_ns) {
    while (low < high) {
      guint32 middle = high - (high - low) / 2;
      if (*checkpoint (cursor->track, middle) <= time_ns)
        low = middle;
      else
        high = middle - 1;
    }
    cursor->at = low * ROWS_PER_CHECKPOINT;
    memcpy (cursor->before_ns, checkpoint (cursor->track, low) + 1,
            count_channels (cursor->track) * sizeof (gint64));
  }
  while (cursor->at + 1 < len && start_of (cursor, cursor->at + 1) <= time_ns)
    step (cursor);
}

void
ember_cover_init (EmberCover *track, guint32 *rows, guint32 n, gboolean by_process)
{
  *track = (EmberCover){ .rows = rows, .by_process = by_process };
  if (n > ROWS_PER_CHECKPOINT)
    track->checkpoints =
        g_new0 (gint64, (gsize) (n / ROWS_PER_CHECKPOINT + 2) * (count_channels (track) + 1));
}

/* The sums grow in the next checkpoint, while the slice before is still in the cache. */
void
ember_cover_append (EmberCover *track, const EmberCoverSource *source, guint32 row)
{
  guint32 at = track->len++;

  track->rows[at] = row;
  if (at == 0 || track->checkpoints == NULL)
    return;

  guint32 next = (at - 1) / ROWS_PER_CHECKPOINT + 1;
  gint64 *saved = checkpoint (track, next);

  saved[0] = source->slices->start_ns[row];
  account (track, source, at - 1, saved[0], saved + 1);
  if (at % ROWS_PER_CHECKPOINT == 0)
    memcpy (checkpoint (track, next + 1), saved, (count_channels (track) + 1) * sizeof *saved);
}

void
ember_cover_clear (EmberCover *track)
{
  g_clear_pointer (&track->checkpoints, g_free);
}

/* The thread of the longest of the last few slices between two moments, or EMBER_NONE. */
static EmberThreadId
find_owner (const Cursor *cursor, gint64 from_ns, gint64 to_ns)
{
  const EmberSlices *slices = cursor->source->slices;
  EmberThreadId owner = EMBER_NONE;
  gint64 longest_ns = 0;

  for (guint32 back = 0; back <= MIN (cursor->at, 7); back++) {
    guint32 row = cursor->track->rows[cursor->at - back];
    gint64 start_ns = slices->start_ns[row];
    gint64 inside_ns =
        MIN (to_ns - start_ns, slices->duration_ns[row]) - MAX (from_ns - start_ns, 0);

    if (inside_ns > longest_ns) {
      longest_ns = inside_ns;
      owner = slices->thread[row];
    }
    if (start_ns <= from_ns)
      break;
  }
  return owner;
}

void
ember_cover_measure (const EmberCover *track, const EmberCoverSource *source,
                     const gint64 *edges_ns, EmberBin *bins, guint n_bins)
{
  Cursor cursor = { .track = track, .source = source };
  gint64 previous_ns[EMBER_N_CHANNELS] = { 0 };

  if (track->len == 0)
    return;
  for (guint edge = 0; edge <= n_bins; edge++) {
    gint64 sums_ns[EMBER_N_CHANNELS];

    seek (&cursor, edges_ns[edge]);
    memcpy (sums_ns, cursor.before_ns, sizeof sums_ns);
    account (track, source, cursor.at, edges_ns[edge], sums_ns);
    if (edge > 0) {
      EmberBin *bin = &bins[edge - 1];

      for (guint channel = 0; channel < count_channels (track); channel++)
        bin->time_ns[channel] += sums_ns[channel] - previous_ns[channel];
      if (track->by_process)
        bin->owner = find_owner (&cursor, edges_ns[edge - 1], edges_ns[edge]);
    }
    memcpy (previous_ns, sums_ns, sizeof sums_ns);
  }
}
