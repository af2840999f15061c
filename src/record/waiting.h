/* The source of waits: stacks at switches, and who woke whom. It thins them out while a program
 * switches faster than whole stacks can be afforded. Private to this module. */
#pragma once

#include "perf/order.h"
#include "record/drain.h"
#include "record/plan.h"

typedef struct _EmberWaiting EmberWaiting;

/* Adds its events to the session, before that has targets, as far as it may; and a warning for the
 * rest. @plan and @profile must outlive the result. */
EmberWaiting *ember_waiting_new (const EmberPlan *plan, EmberProfile *profile);
void ember_waiting_free (EmberWaiting *waiting);

/* Of the rings that it has added, one for each CPU; 0 if there are none. */
guint32 ember_waiting_get_ring_bytes (const EmberWaiting *waiting);

void ember_waiting_declare (EmberWaiting *waiting, EmberSlotMap *map, EmberIngest *ingest);

/* The events are running. */
void ember_waiting_begin (EmberWaiting *waiting);

/* Of each @haul. */
void ember_waiting_count (EmberWaiting *waiting, const EmberHaul *haul);

/* Before each round: sets the pace, and adds to @order all wakings up to now. */
void ember_waiting_advance (EmberWaiting *waiting, EmberPerfOrder *order);

/* After it, when @order has released the records up to @time_ns. */
void ember_waiting_follow (EmberWaiting *waiting, guint64 time_ns);

/* Before each commit. */
void ember_waiting_flush (EmberWaiting *waiting, gboolean is_end);
