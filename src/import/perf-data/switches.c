#include "import/perf-data/switches.h"

/* The bits of prev_state that give a reason to sleep. The next one only marks a preemption. */
#define ASLEEP 0xff

typedef struct {
  gint32 pid;
  gint32 tid;
} Ids;

struct _EmberTracedSwitches {
  EmberTraceField leaving;
  EmberTraceField state;
  EmberTraceField coming;
  /* Tracepoints give the tids of the first pid namespace, and records those of perf's. */
  GHashTable *by_traced_tid;
  gboolean in_namespace;
};

EmberTracedSwitches *
ember_traced_switches_new (const EmberTracepoint *tracepoint)
{
  EmberTracedSwitches switches = {
    .leaving = ember_tracepoint_find_field (tracepoint, "prev_pid"),
    .state = ember_tracepoint_find_field (tracepoint, "prev_state"),
    .coming = ember_tracepoint_find_field (tracepoint, "next_pid"),
  };

  if (switches.leaving.size != sizeof (gint32) || switches.coming.size != sizeof (gint32) ||
      switches.state.size < sizeof (gint32))
    return NULL;
  switches.by_traced_tid = g_hash_table_new_full (NULL, NULL, NULL, g_free);
  return g_memdup2 (&switches, sizeof switches);
}

void
ember_traced_switches_free (EmberTracedSwitches *switches)
{
  g_hash_table_unref (switches->by_traced_tid);
  g_free (switches);
}

static void
remember (EmberTracedSwitches *switches, gint32 traced_tid, Ids ids)
{
  Ids *known = g_hash_table_lookup (switches->by_traced_tid, GINT_TO_POINTER (traced_tid));

  if (known != NULL)
    *known = ids;
  else
    g_hash_table_insert (switches->by_traced_tid, GINT_TO_POINTER (traced_tid),
                         g_memdup2 (&ids, sizeof ids));
}

void
ember_traced_switches_meet (EmberTracedSwitches *switches, gint32 pid, gint32 tid)
{
  if (!switches->in_namespace && tid > 0)
    remember (switches, tid, (Ids){ pid, tid });
}

static gboolean
read_field (const EmberPerfSample *sample, EmberTraceField field, gint32 *value)
{
  if (sample->raw_size < field.offset + sizeof *value)
    return FALSE;
  memcpy (value, sample->raw + field.offset, sizeof *value);
  return TRUE;
}

void
ember_traced_switches_add (EmberTracedSwitches *switches, EmberIngest *ingest,
                           const EmberPerfRecord *sample)
{
  EmberPerfRecord record = { EMBER_PERF_SWITCH, sample->cpu, .time_ns = sample->time_ns,
                             .pid = sample->pid, .tid = sample->tid };
  gint32 leaving, state, coming;

  if (!read_field (&sample->sample, switches->leaving, &leaving) ||
      !read_field (&sample->sample, switches->state, &state) ||
      !read_field (&sample->sample, switches->coming, &coming))
    return;

  if (sample->tid >= 0 && sample->tid != leaving && !switches->in_namespace) {
    switches->in_namespace = TRUE;
    g_hash_table_remove_all (switches->by_traced_tid);
  }
  if (sample->tid > 0)
    remember (switches, leaving, (Ids){ sample->pid, sample->tid });

  record.switched.out = TRUE;
  record.switched.preempted = (state & ASLEEP) == 0;
  ember_ingest_add (ingest, &record);

  const Ids *next = g_hash_table_lookup (switches->by_traced_tid, GINT_TO_POINTER (coming));
  record.pid = next != NULL ? next->pid : 0;
  record.tid = next != NULL ? next->tid : 0;
  record.switched.out = record.switched.preempted = FALSE;
  ember_ingest_add (ingest, &record);
}
