#include "record/slot-map.h"

#include "events/proc.h"
#include "profile/pair-index.h"

struct _EmberSlotMap {
  EmberPairIndex by_id; /* → slot */
  guint32 n_slots;
  gboolean uses_cycles;
  guint32 stack_bytes;
  gint64 clock_lead_ns;
  struct {
    EmberPerfLayout layout;
    guint64 period;
    guint32 event;
  } slots[EMBER_MAX_SLOTS];
};

EmberSlotMap *
ember_slot_map_new (EmberAccess *access, EmberReply *failure)
{
  g_autoptr (GBytes) list =
      ember_access_fetch (access, (EmberRequest){ .op = EMBER_OP_LIST_IDS }, failure);
  if (list == NULL)
    return NULL;

  EmberSlotMap *map = g_new0 (EmberSlotMap, 1);
  gsize size;
  const EmberWireId *rows = g_bytes_get_data (list, &size);

  map->clock_lead_ns = ember_proc_read_clock_lead_ns ();
  for (gsize i = 0; i < size / sizeof *rows; i++) {
    ember_pair_index_intern (&map->by_id, 0, rows[i].id, (guint32) rows[i].slot);
    map->n_slots = MAX (map->n_slots, (guint32) rows[i].slot + 1);
  }

  for (guint32 slot = 0; slot < map->n_slots; slot++) {
    EmberReply reply =
        ember_access_call (access, (EmberRequest){ .op = EMBER_OP_GET_SLOT, .slot = slot }, NULL);

    map->slots[slot].layout = (EmberPerfLayout){ .sample_type = reply.sample.sample_type,
                                                 .read_format = reply.sample.read_format,
                                                 .register_mask = reply.sample.register_mask };
    map->slots[slot].period = reply.sample.period;
    map->slots[slot].event = EMBER_NONE;
    if (slot == EMBER_SLOT_TIMER) {
      map->uses_cycles = reply.sample.type == PERF_TYPE_HARDWARE;
      map->stack_bytes = reply.sample.stack_bytes;
    }
  }
  return map;
}

void
ember_slot_map_free (EmberSlotMap *map)
{
  ember_pair_index_clear (&map->by_id);
  g_free (map);
}

gboolean
ember_slot_map_uses_cycles (const EmberSlotMap *map)
{
  return map->uses_cycles;
}

guint32
ember_slot_map_get_stack_bytes (const EmberSlotMap *map)
{
  return map->stack_bytes;
}

guint32
ember_slot_map_get_n_slots (const EmberSlotMap *map)
{
  return map->n_slots;
}

guint32
ember_slot_map_declare (EmberSlotMap *map, guint32 slot, EmberIngest *ingest,
                        EmberIngestEvent event)
{
  event.period = map->slots[slot].period;
  map->slots[slot].event = ember_ingest_add_event (ingest, &event);
  return map->slots[slot].event;
}

gboolean
ember_slot_map_decode (const EmberSlotMap *map, const struct perf_event_header *header,
                       EmberPerfRecord *record)
{
  /* All other records end alike, whichever event wrote them. */
  guint32 slot = EMBER_SLOT_SIDEBAND;

  if (header->type == PERF_RECORD_SAMPLE) {
    const guint64 *words = (gconstpointer) header;

    if (header->size < 2 * sizeof *words || map->by_id.n_slots == 0)
      return FALSE;
    slot = ember_pair_index_probe (&map->by_id, 0, words[1])->id_plus_one - 1;
    /* Only the events of wakers come and go. */
    if (slot == EMBER_NONE)
      slot = EMBER_SLOT_WAKINGS;
  }
  if (slot >= map->n_slots || !ember_perf_decode (header, &map->slots[slot].layout, record))
    return FALSE;
  record->time_ns += (guint64) map->clock_lead_ns;
  record->event = map->slots[slot].event;
  return TRUE;
}
