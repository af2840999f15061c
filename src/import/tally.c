#include "import/tally.h"

#include <glib/gi18n.h>

void
ember_tally_init (EmberTally *tally, guint n_weights)
{
  *tally = (EmberTally){ .rows.n_weights = n_weights };
}

void
ember_tally_clear (EmberTally *tally)
{
  ember_series_clear (&tally->rows);
  ember_pair_index_clear (&tally->first_rows);
}

/* Totals stay within 63 bits, which is what SQL, pprof and a comparison's differences hold. */
static gboolean
add_to_totals (EmberTally *tally, const guint64 *weights)
{
  for (guint i = 0; i < tally->rows.n_weights; i++) {
    if (weights[i] > G_MAXINT64 - tally->totals[i])
      return FALSE;
    tally->totals[i] += weights[i];
  }
  return TRUE;
}

const char *
ember_tally_overflow (void)
{
  return _ ("the weights add up to more than 63 bits hold");
}

gboolean
ember_tally_add_timed (EmberTally *tally, gint64 time_ns, EmberThreadId thread, EmberCpu cpu,
                       EmberStackId stack, const guint64 *weights)
{
  if (!add_to_totals (tally, weights))
    return FALSE;
  ember_series_append (&tally->rows, time_ns, thread, cpu, stack, weights);
  return TRUE;
}

gboolean
ember_tally_add (EmberTally *tally, EmberThreadId thread, EmberCpu cpu, EmberStackId stack,
                 const guint64 *weights)
{
  EmberSeries *rows = &tally->rows;
  guint32 row = ember_pair_index_intern (&tally->first_rows, stack, (guint64) cpu << 32 | thread,
                                         (guint32) rows->len);

  if (row == rows->len || tally->n_repeats < EMBER_TALLY_MAX_REPEATS) {
    tally->n_repeats += row != rows->len;
    return ember_tally_add_timed (tally, 0, thread, cpu, stack, weights);
  }
  if (!add_to_totals (tally, weights))
    return FALSE;
  for (guint i = 0; i < rows->n_weights; i++)
    rows->weights[i][row] += weights[i];
  tally->n_merged++;
  return TRUE;
}

EmberSeriesId
ember_tally_move (EmberTally *tally, EmberProfile *profile)
{
  EmberSeriesId id = ember_profile_add_series (profile, tally->rows.n_weights);

  profile->series[id] = tally->rows;
  tally->rows = (EmberSeries){ 0 };
  return id;
}

void
ember_tally_add_metric (const EmberTally *tally, EmberProfile *profile, const char *name,
                        EmberUnit unit, EmberSeriesId series, guint column)
{
  g_autofree char *unique = g_utf8_make_valid (name, -1);

  for (guint n = 2; ember_profile_find_metric (profile, unique) != EMBER_NONE; n++) {
    g_autofree char *valid = g_utf8_make_valid (name, -1);

    g_free (unique);
    unique = g_strdup_printf ("%s#%u", valid, n);
  }
  ember_profile_add_metric (profile, &(EmberMetric){ unique, unit, series, column, FALSE });

  g_autofree char *diagnostic = g_strconcat (EMBER_DIAGNOSTIC_MERGED_PREFIX, unique, NULL);
  if (tally->n_merged > 0)
    ember_profile_count (profile, diagnostic, tally->n_merged);
}

EmberProcessId
ember_task_index_add_process (EmberTaskIndex *index, EmberProfile *profile, gint32 pid,
                              const char *name)
{
  EmberProcessId id = ember_pair_index_intern (&index->processes, (guint32) pid,
                                               (guintptr) ember_profile_intern (profile, name),
                                               profile->n_processes);

  if (id == profile->n_processes)
    ember_profile_add_process (
        profile, &(EmberProcess){ .pid = pid, .name = name, .end_ns = EMBER_STILL_RUNNING });
  return id;
}

EmberThreadId
ember_task_index_add_thread (EmberTaskIndex *index, EmberProfile *profile, EmberProcessId process,
                             gint32 tid, const char *name)
{
  guint32 numbered = ember_pair_index_intern (&index->numbered, process, (guint32) tid,
                                              (guint32) index->numbered.n_used);
  EmberThreadId id =
      ember_pair_index_intern (&index->threads, numbered,
                               (guintptr) ember_profile_intern (profile, name), profile->n_threads);

  if (id == profile->n_threads)
    ember_profile_add_thread (profile,
                              &(EmberThread){ tid, process, name, 0, EMBER_STILL_RUNNING });
  return id;
}

void
ember_task_index_clear (EmberTaskIndex *index)
{
  ember_pair_index_clear (&index->processes);
  ember_pair_index_clear (&index->numbered);
  ember_pair_index_clear (&index->threads);
}

EmberThreadId
ember_add_nameless_thread (EmberProfile *profile)
{
  g_auto (EmberTaskIndex) index = { 0 };

  return ember_task_index_add_thread (
      &index, profile, ember_task_index_add_process (&index, profile, EMBER_NO_PID, ""),
      EMBER_NO_PID, "");
}
