#include "store/bulk.h"

#include "store/revision.h"

typedef struct {
  char name[24];
  gsize n;
  EmberColumn at[EMBER_MAX_SERIES_COLUMNS];
} Table;

static Table
frames_table (const EmberProfile *profile)
{
  return (Table){ "frames",
                  2,
                  { EMBER_FIELD_COLUMN (profile->frames, module, FALSE),
                    EMBER_FIELD_COLUMN (profile->frames, offset, FALSE) } };
}

static Table
stacks_table (const EmberProfile *profile)
{
  return (Table){ "stacks",
                  2,
                  { EMBER_FIELD_COLUMN (profile->stacks, parent, TRUE),
                    EMBER_FIELD_COLUMN (profile->stacks, frame, FALSE) } };
}

static Table
samples_table (const EmberProfile *profile, EmberSeriesId id)
{
  const EmberSeries *series = &profile->series[id];
  Table table = { "",
                  4,
                  { EMBER_ARRAY_COLUMN ("time_ns", series->time_ns, TRUE),
                    EMBER_ARRAY_COLUMN ("thread", series->thread, FALSE),
                    EMBER_ARRAY_COLUMN ("cpu", series->cpu, FALSE),
                    EMBER_ARRAY_COLUMN ("stack", series->stack, FALSE) } };

  g_snprintf (table.name, sizeof table.name, "samples%u", id);
  if (series->holds_waits) {
    table.at[table.n++] = (EmberColumn) EMBER_ARRAY_COLUMN ("state", series->state, FALSE);
    table.at[table.n++] = (EmberColumn) EMBER_ARRAY_COLUMN ("wake", series->wake, FALSE);
    table.at[table.n++] = (EmberColumn) EMBER_ARRAY_COLUMN ("waker", series->waker, FALSE);
    table.at[table.n++] =
        (EmberColumn) EMBER_ARRAY_COLUMN ("waker_stack", series->waker_stack, FALSE);
  }
  for (guint i = 0; i < series->n_weights; i++) {
    EmberColumn *column = &table.at[table.n++];
    *column = (EmberColumn) EMBER_ARRAY_COLUMN ("", series->weights[i], FALSE);
    g_snprintf (column->name, sizeof column->name, "weight%u", i);
  }
  return table;
}

static Table
slices_table (const EmberProfile *profile)
{
  const EmberSlices *slices = &profile->slices;

  return (Table){ "slices",
                  5,
                  { EMBER_ARRAY_COLUMN ("start_ns", slices->start_ns, TRUE),
                    EMBER_ARRAY_COLUMN ("duration_ns", slices->duration_ns, FALSE),
                    EMBER_ARRAY_COLUMN ("thread", slices->thread, FALSE),
                    EMBER_ARRAY_COLUMN ("cpu", slices->cpu, FALSE),
                    EMBER_ARRAY_COLUMN ("end", slices->end, FALSE) } };
}

static gboolean
save (EmberChunks *chunks, Table table, gsize from, gsize to, GError **error)
{
  return ember_chunks_append (chunks, table.name, table.at, table.n, from, to, error);
}

gboolean
ember_bulk_save (EmberChunks *chunks, const EmberProfile *profile, EmberFrameId first_frame,
                 EmberStackId first_stack, GError **error)
{
  for (EmberSeriesId i = 0; i < profile->n_series; i++)
    if (!save (chunks, samples_table (profile, i), 0, profile->series[i].len, error))
      return FALSE;
  return save (chunks, frames_table (profile), first_frame, profile->n_frames, error) &&
         save (chunks, stacks_table (profile), first_stack, profile->n_stacks, error) &&
         save (chunks, slices_table (profile), 0, profile->slices.len, error) &&
         ember_bulk_save_tracks (chunks, profile, error);
}

static gboolean
count (EmberChunks *chunks, Table table, guint32 *n_rows, GError **error)
{
  gsize row_size = 0;

  for (gsize i = 0; i < table.n; i++)
    row_size += table.at[i].width;
  return ember_chunks_count (chunks, table.name, row_size, n_rows, error);
}

static gboolean
load (EmberChunks *chunks, Table table, guint32 n_rows, GError **error)
{
  return ember_chunks_load (chunks, table.name, table.at, table.n, n_rows, error);
}

static gboolean
load_frames (EmberChunks *chunks, EmberProfile *profile, GError **error)
{
  guint32 n;

  if (!count (chunks, frames_table (profile), &n, error))
    return FALSE;
  if (n > 0)
    ember_profile_grow_frames (profile, n);
  if (!load (chunks, frames_table (profile), n, error))
    return FALSE;

  ember_revision_adapt_frames (profile);
  for (guint32 i = 0; i < n; i++) {
    const EmberFrame *frame = &profile->frames[i];
    if (frame->module >= profile->n_modules ||
        (profile->modules[frame->module].kind == EMBER_MODULE_TRUNCATED &&
         frame->offset >= EMBER_N_CUTS) ||
        (profile->modules[frame->module].kind == EMBER_MODULE_NO_STACK &&
         frame->offset >= EMBER_N_NO_STACKS))
      return ember_database_damaged ("frames", error);
  }
  return TRUE;
}

static gboolean
load_stacks (EmberChunks *chunks, EmberProfile *profile, GError **error)
{
  guint32 n;

  if (!count (chunks, stacks_table (profile), &n, error))
    return FALSE;
  if (n > 0)
    ember_profile_grow_stacks (profile, n);
  if (!load (chunks, stacks_table (profile), n, error))
    return FALSE;

  for (guint32 i = 0; i < n; i++) {
    const EmberStack *stack = &profile->stacks[i];
    if (stack->frame >= profile->n_frames || (stack->parent >= i && stack->parent != EMBER_NONE))
      return ember_database_damaged ("stacks", error);
  }
  return TRUE;
}

static gboolean
is_sound_wait (const EmberProfile *profile, EmberWait wait)
{
  gboolean has_waker = wait.wake == EMBER_WAKE_THREAD || wait.waker != EMBER_NONE;

  return (guint64) wait.duration_ns <= (guint64) (profile->duration_ns - wait.time_ns) &&
         wait.state < EMBER_N_WAIT_STATES && wait.wake < EMBER_N_WAKES &&
         (!has_waker || wait.waker < (wait.wake == EMBER_WAKE_OUTSIDER ? profile->n_outsiders
                                                                       : profile->n_threads)) &&
         (wait.waker_stack == EMBER_NONE || wait.waker_stack < profile->n_stacks);
}

/* @is_cpu says of each number whether it is one of the profile's CPUs. */
static gboolean
load_samples (EmberChunks *chunks, EmberProfile *profile, EmberSeriesId id, const guint8 *is_cpu,
              GError **error)
{
  EmberSeries *series = &profile->series[id];
  gboolean sound = TRUE;
  guint32 n;

  if (!count (chunks, samples_table (profile, id), &n, error))
    return FALSE;
  ember_series_grow (series, n);
  if (!load (chunks, samples_table (profile, id), n, error))
    return FALSE;

  ember_revision_adapt_waits (profile, series);
  for (gsize i = 0; i < n; i++)
    sound &= (guint64) series->time_ns[i] <= (guint64) profile->duration_ns &&
             series->thread[i] < profile->n_threads && series->stack[i] < profile->n_stacks &&
             (series->cpu[i] == EMBER_NO_CPU || is_cpu[series->cpu[i]]);
  for (gsize i = 0; sound && series->holds_waits && i < n; i++)
    sound = is_sound_wait (profile, ember_series_get_wait (series, i));
  for (guint column = 0; column < series->n_weights; column++) {
    guint64 sum = 0;
    for (gsize i = 0; i < n; i++)
      sound &= g_uint64_checked_add (&sum, sum, series->weights[column][i]);
  }
  return sound || ember_database_damaged ("samples", error);
}

static gboolean
load_slices (EmberChunks *chunks, EmberProfile *profile, const guint8 *is_cpu, GError **error)
{
  EmberSlices *slices = &profile->slices;
  guint32 n;

  if (!count (chunks, slices_table (profile), &n, error))
    return FALSE;
  ember_slices_grow (slices, n);
  if (!load (chunks, slices_table (profile), n, error))
    return FALSE;

  ember_revision_adapt_slices (profile);
  for (gsize i = 0; i < n; i++)
    if (slices->start_ns[i] < 0 || slices->duration_ns[i] < 0 ||
        slices->duration_ns[i] > profile->duration_ns - slices->start_ns[i] ||
        slices->thread[i] >= profile->n_threads || !is_cpu[slices->cpu[i]] ||
        slices->end[i] >= EMBER_N_SLICE_ENDS)
      return ember_database_damaged ("slices", error);
  return TRUE;
}

gboolean
ember_bulk_load (EmberChunks *chunks, EmberProfile *profile, gint64 left_out, GError **error)
{
  g_autofree guint8 *is_cpu = g_new0 (guint8, EMBER_NO_CPU + 1);

  for (guint32 i = 0; i < profile->n_cpus; i++)
    is_cpu[profile->cpus[i]] = TRUE;

  if (!load_frames (chunks, profile, error) || !load_stacks (chunks, profile, error))
    return FALSE;
  ember_chunks_leave_out (chunks, left_out);
  for (EmberSeriesId i = 0; i < profile->n_series; i++)
    if (!load_samples (chunks, profile, i, is_cpu, error))
      return FALSE;
  return load_slices (chunks, profile, is_cpu, error) &&
         ember_bulk_load_tracks (chunks, profile, error);
}
