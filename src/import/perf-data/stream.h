/* Splits a perf.data's data into records, and unpacks those that are compressed. */
#pragma once

#include "import/perf-data/chunks.h"
#include "import/perf-data/header.h"

typedef struct _EmberPerfStream EmberPerfStream;

typedef enum {
  EMBER_STREAM_WHOLE,
  EMBER_STREAM_CUT,     /* it ended within a record, or before the end that was declared */
  EMBER_STREAM_DAMAGED, /* what followed was no record */
} EmberStreamEnd;

/* For the bytes of @input from @start, where it must stand unless it is seekable, to @end, which
 * may be G_MAXUINT64. Tracing data goes to @header. Both must outlive the stream. */
EmberPerfStream *ember_perf_stream_new (EmberInput *input, guint64 start, guint64 end,
                                        EmberPerfHeader *header);
/* No chunk may be held any more. */
void ember_perf_stream_free (EmberPerfStream *stream);

/* The next record, whole and aligned, or NULL at the end. It lasts until the next call. */
const struct perf_event_header *ember_perf_stream_next (EmberPerfStream *stream);

/* Makes the last record last until ember_chunk_release(). Its size must be a multiple of 8. */
EmberChunk *ember_perf_stream_hold (EmberPerfStream *stream);
/* The bytes of all chunks that are in use. */
gsize ember_perf_stream_get_held (const EmberPerfStream *stream);

/* Why it ended. Unless it is whole, @offset gets the place, and if it is damaged, @cause why. */
EmberStreamEnd ember_perf_stream_get_end (const EmberPerfStream *stream, guint64 *offset,
                                          const char **cause);
