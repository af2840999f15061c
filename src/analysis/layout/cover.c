#include "analysis/layout/cover.h"

#include <string.h>

#define ROWS_AHEAD 8

/* A place in a cover. Each span accounts for the time from its start to that of the next. */
typedef struct {
  const EmberCovers *covers;
  const EmberCover *cover;
  guint32 at;
  gint64 before_ns[EMBER_N_CHANNELS]; /* of the spans before that one */
} Cursor;

static inline gint64
start_of (const Cursor *cursor, guint32 at)
{
  return cursor->covers->start_ns[cursor->cover->rows[at]];
}

static inline gint64 *
checkpoint (const EmberCovers *self, const EmberCover *cover, gsize index)
{
  return &cover->checkpoints[index * (self->n_channels + 1)];
}

static inline guint32
count_checkpoints (const EmberCovers *self, const EmberCover *cover)
{
  return cover->checkpoints != NULL ? ((cover->len - 1) >> self->shift) + 1 : 0;
}

/* Adds what @row accounts for up to @time_ns. */
static inline void
account (const EmberCovers *self, guint32 row, gint64 time_ns, gint64 *sums_ns)
{
  const EmberSlices *slices = self->slices;
  gint64 start_ns = self->start_ns[row];
  gint64 on_ns = MAX (0, MIN (time_ns - start_ns, self->duration_ns[row]));

  sums_ns[self->channels[self->sort == EMBER_COVER_WAITS    ? row
                         : self->sort == EMBER_COVER_COLORS ? slices->thread[row]
                                                            : slices->cpu[row]]] += on_ns;
  if (self->sort == EMBER_COVER_STATES &&
      (slices->end[row] == EMBER_SLICE_PREEMPTED || slices->end[row] == EMBER_SLICE_BLOCKED)) {
    gint64 until_ns = MIN (time_ns, self->profile->threads[slices->thread[row]].end_ns);
    gboolean blocked = slices->end[row] == EMBER_SLICE_BLOCKED;

    if (until_ns > start_ns + on_ns)
      sums_ns[blocked ? EMBER_STATE_WAITING : EMBER_STATE_RUNNABLE] += until_ns - start_ns - on_ns;
  }
}

/* Moves on to the last checkpoint by @time_ns, unless the cursor is past it. */
static void
leap (Cursor *cursor, gint64 time_ns)
{
  const EmberCovers *self = cursor->covers;
  gsize low = (cursor->at >> self->shift) + 1;
  gsize after = ember_times_find_after (cursor->cover->checkpoints, self->n_channels + 1, low,
                                        count_checkpoints (cursor->covers, cursor->cover), time_ns);

  if (after > low) {
    cursor->at = (guint32) (after - 1) << self->shift;
    memcpy (cursor->before_ns, checkpoint (self, cursor->cover, after - 1) + 1,
            self->n_channels * sizeof (gint64));
  }
}

/* The sums up to @time_ns from the checkpoints around it, if those are near enough. */
static gboolean
interpolate (const Cursor *cursor, gint64 time_ns, gint64 slack_ns, gint64 *sums_ns)
{
  gsize index = cursor->at >> cursor->covers->shift;

  if (index == 0 || index + 1 >= count_checkpoints (cursor->covers, cursor->cover))
    return FALSE;

  const gint64 *before = checkpoint (cursor->covers, cursor->cover, index);
  const gint64 *after = checkpoint (cursor->covers, cursor->cover, index + 1);
  if (after[0] - before[0] > slack_ns)
    return FALSE;

  double share = (double) (time_ns - before[0]) / (double) (after[0] - before[0]);
  for (guint i = 1; i <= cursor->covers->n_channels; i++)
    sums_ns[i - 1] = before[i] + (gint64) ((double) (after[i] - before[i]) * share);
  return TRUE;
}

/* The rows of one cover lie far apart, so that each would wait for memory. */
static inline __attribute__ ((always_inline)) void
prefetch (const EmberCovers *self, guint32 row)
{
  __builtin_prefetch (&self->start_ns[row]);
  __builtin_prefetch (&self->duration_ns[row]);
  if (self->sort == EMBER_COVER_WAITS)
    __builtin_prefetch (&self->channels[row]);
  else if (self->sort == EMBER_COVER_COLORS)
    __builtin_prefetch (&self->slices->thread[row]);
  else
    __builtin_prefetch (&self->slices->cpu[row]);
}

/* Moves on to the last span that starts by @time_ns, and gives the sums up to then. */
static void
walk (Cursor *cursor, gint64 time_ns, gint64 *sums_ns)
{
  const EmberCover *cover = cursor->cover;

  for (; cursor->at + 1 < cover->len && start_of (cursor, cursor->at + 1) <= time_ns;
       cursor->at++) {
    if (cursor->at + ROWS_AHEAD < cover->len)
      prefetch (cursor->covers, cover->rows[cursor->at + ROWS_AHEAD]);
    account (cursor->covers, cover->rows[cursor->at], start_of (cursor, cursor->at + 1),
             cursor->before_ns);
  }
  memcpy (sums_ns, cursor->before_ns, sizeof cursor->before_ns);
  account (cursor->covers, cover->rows[cursor->at], time_ns, sums_ns);
}

/* The sums grow in the next checkpoint, while the span before is still in the cache. */
static void
append (const EmberCovers *self, EmberCover *cover, guint32 row)
{
  guint32 at = cover->len++;

  cover->rows[at] = row;
  if (at == 0 || cover->checkpoints == NULL)
    return;

  guint32 next = ((at - 1) >> self->shift) + 1;
  gint64 *saved = checkpoint (self, cover, next);

  saved[0] = self->start_ns[row];
  account (self, cover->rows[at - 1], saved[0], saved + 1);
  if (at == next << self->shift)
    memcpy (checkpoint (self, cover, next + 1), saved, (self->n_channels + 1) * sizeof *saved);
}

/* Counts the rows of each cover, or once there is room appends them. */
static void
deal (EmberCovers *self, const guint32 *by_thread, const guint32 *by_cpu)
{
  const EmberProfile *profile = self->profile;
  const EmberSlices *slices = self->slices;
  const EmberThreadId *threads =
      slices != NULL ? slices->thread : profile->series[profile->waits].thread;
  const EmberCpu *cpus = slices != NULL ? slices->cpu : profile->series[profile->waits].cpu;
  guint32 n = (guint32) MIN (slices != NULL ? slices->len : profile->series[profile->waits].len,
                             G_MAXUINT32);

  for (guint32 row = 0; row < n; row++) {
    guint32 first = by_thread != NULL ? by_thread[threads[row]] : threads[row];
    guint32 offset = by_cpu != NULL ? by_cpu[cpus[row]] : 0;

    if (first == EMBER_NONE || offset == EMBER_NONE ||
        (slices == NULL && self->channels[row] == EMBER_NO_CHANNEL))
      continue;
    if (self->rows != NULL)
      append (self, &self->covers[first + offset], row);
    else
      self->covers[first + offset].len++;
  }
}

EmberCovers *
ember_covers_new (const EmberCovers *plan, const guint32 *by_thread, const guint32 *by_cpu)
{
  static const guint n_channels[] = {
    [EMBER_COVER_COLORS] = EMBER_N_CHANNELS,
    [EMBER_COVER_RUNS] = EMBER_STATE_FILTERED + 1,
    [EMBER_COVER_STATES] = EMBER_STATE_WAITING + 1,
    [EMBER_COVER_WAITS] = EMBER_N_STATES,
  };
  EmberCovers *self = g_atomic_rc_box_new (EmberCovers);
  gsize n_rows = 0;

  *self = *plan;
  if (self->slices != NULL) {
    self->start_ns = self->slices->start_ns;
    self->duration_ns = self->slices->duration_ns;
  } else {
    self->start_ns = self->profile->series[self->profile->waits].time_ns;
    self->duration_ns = (const gint64 *) self->profile->series[self->profile->waits].weights[0];
  }
  self->n_channels = n_channels[self->sort];
  self->shift = self->n_channels > EMBER_N_STATES ? 5 : 4;
  self->covers = g_new0 (EmberCover, self->n_covers + 1);
  if (self->n_covers == 0)
    return self;

  deal (self, by_thread, by_cpu);
  for (gsize i = 0; i < self->n_covers; i++)
    n_rows += self->covers[i].len;
  self->rows = g_new (guint32, n_rows + 1);
  for (gsize i = self->n_covers; i-- > 0;) {
    guint32 n = self->covers[i].len;

    n_rows -= n;
    self->covers[i] = (EmberCover){ .rows = self->rows + n_rows };
    if (n > 1U << self->shift)
      self->covers[i].checkpoints =
          g_new0 (gint64, (gsize) ((n >> self->shift) + 2) * (self->n_channels + 1));
  }
  deal (self, by_thread, by_cpu);
  return self;
}

EmberCovers *
ember_covers_ref (EmberCovers *covers)
{
  return g_atomic_rc_box_acquire (covers);
}

static void
covers_clear (gpointer data)
{
  EmberCovers *self = data;

  for (gsize i = 0; i < self->n_covers; i++)
    g_free (self->covers[i].checkpoints);
  g_free (self->covers);
  g_free (self->rows);
  g_free (self->channels);
}

void
ember_covers_unref (EmberCovers *covers)
{
  g_atomic_rc_box_release_full (covers, covers_clear);
}

/* The thread of the longest of the last few slices between two moments, or EMBER_NONE. */
static EmberThreadId
find_owner (const Cursor *cursor, gint64 from_ns, gint64 to_ns)
{
  const EmberSlices *slices = cursor->covers->slices;
  EmberThreadId owner = EMBER_NONE;
  gint64 longest_ns = 0;

  for (guint32 back = 0; back <= MIN (cursor->at, 7); back++) {
    guint32 row = cursor->cover->rows[cursor->at - back];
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
ember_covers_measure (const EmberCovers *covers, gsize cover, const gint64 *edges_ns,
                      gint64 slack_ns, EmberBin *bins, guint n_bins)
{
  Cursor cursor = { .covers = covers, .cover = &covers->covers[cover] };
  gint64 previous_ns[EMBER_N_CHANNELS] = { 0 };
  gint64 sums_ns[EMBER_N_CHANNELS] = { 0 };

  for (guint edge = 0; edge <= n_bins && cursor.cover->len > 0; edge++) {
    leap (&cursor, edges_ns[edge]);

    gboolean rough = interpolate (&cursor, edges_ns[edge], slack_ns, sums_ns);
    if (!rough)
      walk (&cursor, edges_ns[edge], sums_ns);
    if (edge > 0) {
      EmberBin *bin = &bins[edge - 1];

      for (guint channel = 0; channel < covers->n_channels; channel++)
        bin->time_ns[channel] += sums_ns[channel] - previous_ns[channel];
      if (covers->sort == EMBER_COVER_COLORS)
        bin->owner = rough ? covers->slices->thread[cursor.cover->rows[cursor.at]]
                           : find_owner (&cursor, edges_ns[edge - 1], edges_ns[edge]);
    }
    memcpy (previous_ns, sums_ns, sizeof sums_ns);
  }
}

guint32
ember_covers_count_by (const EmberCovers *covers, gsize cover, gint64 time_ns)
{
  Cursor cursor = { .covers = covers, .cover = &covers->covers[cover] };

  leap (&cursor, time_ns);
  while (cursor.at < cursor.cover->len && start_of (&cursor, cursor.at) <= time_ns)
    cursor.at++;
  return cursor.at;
}
