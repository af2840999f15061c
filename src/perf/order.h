/* Merges the records of all CPUs by time: a sample's mapping may stand in another ring. */
#pragma once

#include "perf/record.h"

typedef struct _EmberPerfOrder EmberPerfOrder;

EmberPerfOrder *ember_perf_order_new (void);
void ember_perf_order_free (EmberPerfOrder *order);

/* Takes a record from ember_perf_record_copy(). */
void ember_perf_order_add (EmberPerfOrder *order, EmberPerfRecord *record);

typedef void (*EmberPerfRecordFunc) (const EmberPerfRecord *record, gpointer data);

/* Hands over, and frees, all records up to @watermark_ns: by time, then as they were added. */
void ember_perf_order_release (EmberPerfOrder *order, guint64 watermark_ns,
                               EmberPerfRecordFunc func, gpointer data);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (EmberPerfOrder, ember_perf_order_free)
