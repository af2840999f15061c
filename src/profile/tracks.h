/* What stands beside the samples on the timeline: values that change over time, and spans that a
 * program has marked. The enums are stored in captures: never renumber them. */
#pragma once

#include "profile/ids.h"

typedef enum {
  EMBER_TRACK_PROGRAM = 0, /* a counter of the program's own, or of an import; its label names it */
  EMBER_TRACK_CPU_USE = 1,
  EMBER_TRACK_CPU_FREQUENCY = 2,
  EMBER_TRACK_CPU_ONLINE = 3,       /* 1 or 0 */
  EMBER_TRACK_CORE_TYPE = 4,        /* the label is the type, the value its relative capacity */
  EMBER_TRACK_DEVICE_FREQUENCY = 5, /* the label is the device, here and below */
  EMBER_TRACK_DISK_READ = 6,
  EMBER_TRACK_DISK_WRITE = 7,
  EMBER_TRACK_NETWORK_IN = 8,
  EMBER_TRACK_NETWORK_OUT = 9,
  EMBER_TRACK_POWER = 10,
  EMBER_TRACK_TEMPERATURE = 11,
  EMBER_TRACK_SYSTEM_MEMORY = 12, /* in use */
  EMBER_TRACK_RESIDENT = 13,      /* of a process */
  EMBER_TRACK_VIRTUAL = 14,
  EMBER_TRACK_HEAP = 15,
  EMBER_TRACK_RECORDER_CPU = 16,
  EMBER_TRACK_RECORDER_MEMORY = 17,
  EMBER_TRACK_RING_FILL = 18, /* of the fullest ring, at its fullest */
  EMBER_TRACK_THROTTLED = 19, /* 1 while the kernel held back samples on a CPU, else 0 */
  EMBER_N_TRACK_KINDS
} EmberTrackKind;

typedef enum {
  EMBER_TRACK_UNIT_NONE = 0,
  EMBER_TRACK_UNIT_PERCENT = 1,
  EMBER_TRACK_UNIT_HERTZ = 2,
  EMBER_TRACK_UNIT_BYTES = 3,
  EMBER_TRACK_UNIT_BYTES_PER_SECOND = 4,
  EMBER_TRACK_UNIT_WATTS = 5,
  EMBER_TRACK_UNIT_CELSIUS = 6,
  EMBER_N_TRACK_UNITS
} EmberTrackUnit;

typedef struct {
  EmberTrackKind kind;
  const char *label;      /* or NULL */
  EmberCpu cpu;           /* or EMBER_NO_CPU */
  EmberProcessId process; /* or EMBER_NONE */
  /* Its rows of the profile's points, once that is frozen. */
  gsize first_point;
  gsize n_points;
} EmberTrack;

/* A value holds from its time until the track's next point, so a rate is dated at the start of the
 * interval that it is the mean of. NaN says that there is none: the process has ended, say. In a
 * frozen profile rows are sorted by track, and then by time. */
typedef struct {
  gsize len;
  gint64 *time_ns;
  EmberTrackId *track;
  double *value;
  gsize capacity;
} EmberPoints;

typedef enum {
  EMBER_LEVEL_NONE = 0, /* a mark, and not a line of a log */
  EMBER_LEVEL_DEBUG = 1,
  EMBER_LEVEL_INFO = 2,
  EMBER_LEVEL_MESSAGE = 3,
  EMBER_LEVEL_WARNING = 4,
  EMBER_LEVEL_CRITICAL = 5,
  EMBER_LEVEL_ERROR = 6,
  EMBER_N_LEVELS
} EmberLogLevel;

/* What marks have in common. For a log, the group is its domain and the name is "log". */
typedef struct {
  const char *group;
  const char *name;
  EmberLogLevel level;
} EmberMarkKind;

/* In a frozen profile rows are sorted by time, and end within its duration. */
typedef struct {
  gsize len;
  gint64 *time_ns;
  gint64 *duration_ns; /* 0 for a moment */
  EmberMarkKindId *kind;
  EmberProcessId *process; /* or EMBER_NONE */
  const char **message;    /* perhaps empty; belongs to the table */
  gsize capacity;
  GStringChunk *messages;
} EmberMarks;

/* Make room for @n more rows, which the caller fills. Return the first of them. */
gsize ember_points_grow (EmberPoints *points, gsize n);
gsize ember_marks_grow (EmberMarks *marks, gsize n);

void ember_points_append (EmberPoints *points, EmberTrackId track, gint64 time_ns, double value);
/* Copies @message, which may be NULL. */
void ember_marks_append (EmberMarks *marks, EmberMarkKindId kind, EmberProcessId process,
                         gint64 time_ns, gint64 duration_ns, const char *message);
/* A copy of @message, made valid UTF-8, for a row of @marks. */
const char *ember_marks_intern (EmberMarks *marks, const char *message);

/* Also tells each of the @tracks its rows. */
void ember_points_sort (EmberPoints *points, EmberTrack *tracks, guint32 n_tracks);
void ember_marks_sort (EmberMarks *marks);

void ember_points_clear (EmberPoints *points);
void ember_marks_clear (EmberMarks *marks);

/* Names for scripts, which are never translated: "resident_memory", "bytes", "warning". */
const char *ember_track_kind_get_name (EmberTrackKind kind);
const char *ember_track_unit_get_name (EmberTrackUnit unit);
const char *ember_log_level_get_name (EmberLogLevel level); /* NULL for a mark */
EmberTrackUnit ember_track_kind_get_unit (EmberTrackKind kind);
