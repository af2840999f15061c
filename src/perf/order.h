/* Merges the records of all CPUs by time: a sample's mapping may stand in another ring. */
#pragma once

#include "perf/record.h"

typedef struct _EmberPerfOrder EmberPerfOrder;

/* For records from ember_perf_record_copy(). */
EmberPerfOrder *ember_perf_order_new (void);
/* For records that @free_record disposes of, or with NULL somebody else. */
EmberPerfOrder *ember_perf_order_new_full (GDestroyNotify free_record);
void ember_perf_order_free (EmberPerfOrder *order);

/* Takes @record. It costs least when records come in long runs of rising times. */
void ember_perf_order_add (EmberPerfOrder *order, EmberPerfRecord *record);

typedef void (*EmberPerfRecordFunc) (const EmberPerfRecord *record, gpointer data);

/* Hands over, and frees, all records up to @watermark_ns: by time, then as they were added. */
void ember_perf_order_release (EmberPerfOrder *order, guint64 watermark_ns,
                               EmberPerfRecordFunc func, gpointer data);

/* Likewise for the earliest record alone. FALSE if there is none. */
gboolean ember_perf_order_release_one (EmberPerfOrder *order, EmberPerfRecordFunc func,
                                       gpointer data);

/* The time of the record whose turn is next, or G_MAXUINT64 if there is none. */
guint64 ember_perf_order_get_earliest_ns (const EmberPerfOrder *order);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (EmberPerfOrder, ember_perf_order_free)
