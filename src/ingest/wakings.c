#include "ingest/wakings.h"

#include <string.h>

#include "profile/afterlife.h"

/* What every tracepoint begins with. */
typedef struct {
  guint16 type;
  guint8 flags;
  guint8 preempt_count;
  gint32 tid;
} Common;

#define FLAG_HARDIRQ 0x08
#define FLAG_SOFTIRQ 0x10
#define FLAG_NMI 0x40

struct _EmberWakings {
  EmberProfile *profile;
  const EmberIngestOptions *options;
  const EmberIngestHost *host;
  gpointer data;
  GHashTable *by_tid;        /* → EmberThreadId + 1 */
  GHashTable *by_global_tid; /* likewise; tracepoints give the tids of the first namespace */
  GHashTable *outsiders;     /* pid → index + 1 */
};

EmberWakings *
ember_wakings_new (EmberProfile *profile, const EmberIngestOptions *options,
                   const EmberIngestHost *host, gpointer data)
{
  EmberWakings *wakings = g_new (EmberWakings, 1);

  *wakings = (EmberWakings){ profile,
                             options,
                             host,
                             data,
                             g_hash_table_new (NULL, NULL),
                             g_hash_table_new (NULL, NULL),
                             g_hash_table_new (NULL, NULL) };
  return wakings;
}

void
ember_wakings_free (EmberWakings *wakings)
{
  g_hash_table_unref (wakings->by_tid);
  g_hash_table_unref (wakings->by_global_tid);
  g_hash_table_unref (wakings->outsiders);
  g_free (wakings);
}

static guint32
look_up (GHashTable *table, gint32 id)
{
  return GPOINTER_TO_UINT (g_hash_table_lookup (table, GINT_TO_POINTER (id))) - 1;
}

static void
enter (GHashTable *table, gint32 id, guint32 index)
{
  g_hash_table_insert (table, GINT_TO_POINTER (id), GUINT_TO_POINTER (index + 1));
}

static Common
read_common (const EmberPerfSample *sample)
{
  Common common;

  memcpy (&common, sample->raw, sizeof common);
  return common;
}

void
ember_wakings_meet (EmberWakings *wakings, EmberThreadId thread, const EmberPerfSample *sample)
{
  if (sample == NULL)
    enter (wakings->by_tid, wakings->profile->threads[thread].tid, thread);
  else if (sample->raw_size >= sizeof (Common))
    enter (wakings->by_global_tid, read_common (sample).tid, thread);
}

static void
forget_in (GHashTable *table, const EmberProfile *profile, gint64 time_ns)
{
  GHashTableIter iter;
  gpointer thread;

  g_hash_table_iter_init (&iter, table);
  while (g_hash_table_iter_next (&iter, NULL, &thread))
    if (ember_is_long_gone (profile->threads[GPOINTER_TO_UINT (thread) - 1].end_ns, time_ns))
      g_hash_table_iter_remove (&iter);
}

void
ember_wakings_forget (EmberWakings *wakings, gint64 time_ns)
{
  forget_in (wakings->by_tid, wakings->profile, time_ns);
  forget_in (wakings->by_global_tid, wakings->profile, time_ns);
}

EmberThreadId
ember_wakings_find_wakee (EmberWakings *wakings, const EmberIngestEvent *event,
                          const EmberPerfRecord *record)
{
  gint32 tid;

  if (record->sample.raw_size < MAX (sizeof (Common), event->wakee_offset + sizeof tid))
    return EMBER_NONE;
  memcpy (&tid, record->sample.raw + event->wakee_offset, sizeof tid);

  EmberThreadId thread = look_up (wakings->by_global_tid, tid);
  if (wakings->options->in_pid_namespace ||
      (thread != EMBER_NONE && wakings->profile->threads[thread].tid != tid))
    return thread;
  return look_up (wakings->by_tid, tid);
}

static guint32
find_outsider (EmberWakings *wakings, gint32 pid)
{
  guint32 known = look_up (wakings->outsiders, pid);

  if (known != EMBER_NONE || pid <= 0)
    return known;

  g_autofree char *name =
      wakings->host->read_name != NULL ? wakings->host->read_name (wakings->data, pid) : NULL;
  known = ember_profile_add_outsider (wakings->profile,
                                      &(EmberOutsider){ pid, name != NULL ? name : "[unknown]" });
  enter (wakings->outsiders, pid, known);
  return known;
}

EmberWaking
ember_wakings_find_waker (EmberWakings *wakings, const EmberPerfRecord *record, gint64 time_ns,
                          gboolean *wants_stack)
{
  Common common = read_common (&record->sample);
  gint32 tid = record->tid > 0 || wakings->options->in_pid_namespace ? record->tid : common.tid;
  EmberThreadId thread = look_up (wakings->by_tid, tid);

  if (thread != EMBER_NONE &&
      ember_is_long_gone (wakings->profile->threads[thread].end_ns, time_ns))
    thread = EMBER_NONE;

  /* An interrupt borrows whatever thread was running. But a soft one may be that thread's own
   * doing, as when it sends to a local socket, which only the names in its stack can tell. */
  gboolean is_hard = (common.flags & (FLAG_HARDIRQ | FLAG_NMI)) != 0 || common.tid == 0;
  *wants_stack = !is_hard && thread != EMBER_NONE;
  if (is_hard || (common.flags & FLAG_SOFTIRQ) != 0)
    return (EmberWaking){ EMBER_WAKE_INTERRUPT, is_hard ? EMBER_NONE : thread, EMBER_NONE };
  if (thread != EMBER_NONE)
    return (EmberWaking){ EMBER_WAKE_THREAD, thread, EMBER_NONE };
  return (EmberWaking){ EMBER_WAKE_OUTSIDER, find_outsider (wakings, record->pid), EMBER_NONE };
}
