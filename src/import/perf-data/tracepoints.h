/* The names and fields of the recorded kernel's tracepoints. */
#pragma once

#include "perf/cursor.h"

typedef struct {
  guint64 id;   /* the config of its events */
  char *name;   /* "sched:sched_switch" */
  char *format; /* as in tracefs, or NULL */
} EmberTracepoint;

/* A table of EmberTracepoint by id. */
GHashTable *ember_tracepoints_new (void);

/* Copies the strings. */
void ember_tracepoints_add (GHashTable *tracepoints, guint64 id, const char *name,
                            const char *format);

/* Adds those of perf's "tracing data". */
void ember_tracepoints_take (GHashTable *tracepoints, EmberCursor *cursor);

/* Where a field lies in the raw data of samples. Its size is 0 if there is no such field. */
typedef struct {
  guint offset;
  guint size;
} EmberTraceField;

EmberTraceField ember_tracepoint_find_field (const EmberTracepoint *tracepoint, const char *name);
