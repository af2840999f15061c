/* What went on during a set of waits. Private to this folder. */
#pragma once

#include "profile/profile.h"

/* A time during which @n_waits of the set were under way. */
typedef struct {
  gint64 start_ns;
  gint64 end_ns;
  guint64 n_waits;
} EmberStretch;

/* Turns spans that ascend by start, each with n_waits 1, into EmberStretches that ascend and do not
 * overlap. What lies beside them is then visited once, however many threads waited at a time. */
GArray *ember_stretches_flatten (const EmberStretch *spans, gsize n);

static inline guint64
ember_stretch_weigh (const EmberStretch *stretch, gint64 start_ns, gint64 end_ns)
{
  gint64 shared_ns = MIN (end_ns, stretch->end_ns) - MAX (start_ns, stretch->start_ns);

  return shared_ns > 0 ? (guint64) shared_ns * stretch->n_waits : 0;
}

/* The rows of a table that is sorted by time, by thread or by CPU. */
typedef struct {
  const gint64 *time_ns;
  gsize *first; /* by key, and one more: places in @rows */
  gsize *rows;
} EmberRowIndex;

/* Give one of @threads and @cpus. */
void ember_row_index_init (EmberRowIndex *index, const gint64 *time_ns, gsize n_rows,
                           const EmberThreadId *threads, const EmberCpu *cpus, guint32 n_keys);
void ember_row_index_clear (EmberRowIndex *index);

typedef struct {
  const gsize *next;
  const gsize *end;
} EmberRowRange;

/* The rows of @key that begin within @stretch, and the last one that begins before it. */
EmberRowRange ember_row_index_find (const EmberRowIndex *index, guint32 key,
                                    const EmberStretch *stretch);
