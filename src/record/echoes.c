#include "record/echoes.h"

struct _EmberEchoes {
  GHashTable *threads; /* tid → array of event ids, for each CPU; 0 where none was heard */
  guint n_kinds;       /* the events of samples, and the sideband */
};

EmberEchoes *
ember_echoes_new (guint n_events)
{
  EmberEchoes *echoes = g_new (EmberEchoes, 1);

  echoes->threads = g_hash_table_new_full (NULL, NULL, NULL, (GDestroyNotify) g_array_unref);
  echoes->n_kinds = n_events + 1;
  return echoes;
}

void
ember_echoes_free (EmberEchoes *echoes)
{
  g_hash_table_unref (echoes->threads);
  g_free (echoes);
}

gboolean
ember_echoes_is_echo (EmberEchoes *echoes, const EmberPerfRecord *record)
{
  gpointer tid = GINT_TO_POINTER (record->tid);

  /* The tid may pass to a thread with other events. A second exit does no harm. */
  if (record->kind == EMBER_PERF_EXIT)
    g_hash_table_remove (echoes->threads, tid);
  /* A sample without an address is of the one event that sees every waking. */
  if (record->kind == EMBER_PERF_EXIT || record->kind == EMBER_PERF_LOST ||
      record->kind == EMBER_PERF_THROTTLE || record->kind == EMBER_PERF_UNTHROTTLE ||
      record->cpu > G_MAXUINT16 ||
      (record->kind == EMBER_PERF_SAMPLE && record->sample.ip == 0 && record->sample.raw_size > 0))
    return FALSE;

  GArray *ids = g_hash_table_lookup (echoes->threads, tid);
  if (ids == NULL) {
    ids = g_array_new (FALSE, TRUE, sizeof (guint64));
    g_hash_table_insert (echoes->threads, tid, ids);
  }

  guint index =
      record->cpu * echoes->n_kinds + (record->kind == EMBER_PERF_SAMPLE ? record->event + 1 : 0);
  if (index >= ids->len)
    g_array_set_size (ids, index + 1);

  guint64 *id = &g_array_index (ids, guint64, index);
  if (*id == 0)
    *id = record->id;
  return *id != record->id;
}
