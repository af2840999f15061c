/* Tells from the id in a record which of the session's events it is from, and so how to read it.
 * Private to this module. */
#pragma once

#include "ingest/ingest.h"
#include "record/access.h"

typedef struct _EmberSlotMap EmberSlotMap;

/* For a session that has all its targets. NULL, with the @failure, if it will not tell. */
EmberSlotMap *ember_slot_map_new (EmberAccess *access, EmberReply *failure);
void ember_slot_map_free (EmberSlotMap *map);

gboolean ember_slot_map_uses_cycles (const EmberSlotMap *map);
guint32 ember_slot_map_get_stack_bytes (const EmberSlotMap *map); /* that the timer copies */
guint32 ember_slot_map_get_n_slots (const EmberSlotMap *map);

/* Adds @event to @ingest as that of @slot, with the slot's period. Returns its number there. */
guint32 ember_slot_map_declare (EmberSlotMap *map, guint32 slot, EmberIngest *ingest,
                                EmberIngestEvent event);

/* As ember_perf_decode(), on our own clock, and gives a sample its event. Any thread may call it
 * once all are declared.
 */
gboolean ember_slot_map_decode (const EmberSlotMap *map, const struct perf_event_header *header,
                                EmberPerfRecord *record);
