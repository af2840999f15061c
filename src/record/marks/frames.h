/* Puts the frames that were copied out of a ring into a profile. They may be any bytes at all. */
#pragma once

#include "ingest/sysprof/timeline.h"

#define EMBER_MAX_MARK_KINDS 65536
#define EMBER_MAX_PROGRAM_COUNTERS 4096

typedef struct {
  EmberProfile *profile;
  EmberSysprofTimeline *timeline; /* of that profile */
  gint64 start_ns;                /* time 0, on the frames' clock; not negative */
  gint64 end_ns;                  /* nothing is put later than this, on the same clock */

  guint n_counters;
  guint64 n_placed;
  guint64 n_damaged;  /* frames, or runs of them */
  guint64 n_mistimed; /* outside the recording, and left out or cut short */
  guint64 n_excess;   /* beyond the limits above */
} EmberMarkReader;

void ember_mark_reader_read (EmberMarkReader *reader, EmberSysprofScope scope, const guint8 *bytes,
                             gsize size);
