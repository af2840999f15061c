/* The memory that is shared with the programs, and a thread that does nothing but empty its rings.
 * Nothing in that memory is trusted, and nothing is parsed in place. */
#pragma once

#include <gio/gio.h>

#include "preload/ring.h"

typedef struct _EmberExchange EmberExchange;

/* What one ring held at one moment. */
typedef struct {
  guint32 ring;
  /* It was written between these times, whatever it says itself. */
  guint64 from_ns;
  guint64 until_ns;
  gsize n_words; /* 0 if the ring's head made no sense */
  guint64 words[];
} EmberChunk;

EmberExchange *ember_exchange_new (guint64 interval_bytes, GError **error);
void ember_exchange_free (EmberExchange *exchange);

int ember_exchange_get_fd (const EmberExchange *exchange);
const EmberHeapHeader *ember_exchange_get_header (const EmberExchange *exchange);

/* Moves chunks to @chunks, oldest first: at least all that was written before @time_ns. While too
 * many are not yet freed, the programs wait. */
void ember_exchange_take (EmberExchange *exchange, guint64 time_ns, GQueue *chunks);
void ember_exchange_free_chunk (EmberExchange *exchange, EmberChunk *chunk);

/* The ring's process has ended, so another may have it. */
void ember_exchange_vacate (EmberExchange *exchange, guint32 ring);

/* Empties the rings one last time. The programs then run on without recording. */
void ember_exchange_close (EmberExchange *exchange);
