#include "profile/tracks.h"

#include "profile/columns.h"
#include "profile/intern.h"

static EmberColumns
points_columns (EmberPoints *points)
{
  return (EmberColumns){ 3,
                         { EMBER_COLUMN (points->time_ns), EMBER_COLUMN (points->track),
                           EMBER_COLUMN (points->value) } };
}

static EmberColumns
marks_columns (EmberMarks *marks)
{
  return (EmberColumns){ 5,
                         { EMBER_COLUMN (marks->time_ns), EMBER_COLUMN (marks->duration_ns),
                           EMBER_COLUMN (marks->kind), EMBER_COLUMN (marks->process),
                           EMBER_COLUMN (marks->message) } };
}

gsize
ember_points_grow (EmberPoints *points, gsize n)
{
  if (points->len + n > points->capacity)
    points->capacity =
        ember_columns_reserve (points_columns (points), points->capacity, points->len + n);
  points->len += n;
  return points->len - n;
}

gsize
ember_marks_grow (EmberMarks *marks, gsize n)
{
  if (marks->len + n > marks->capacity)
    marks->capacity =
        ember_columns_reserve (marks_columns (marks), marks->capacity, marks->len + n);
  marks->len += n;
  return marks->len - n;
}

void
ember_points_append (EmberPoints *points, EmberTrackId track, gint64 time_ns, double value)
{
  gsize row = ember_points_grow (points, 1);

  points->time_ns[row] = time_ns;
  points->track[row] = track;
  points->value[row] = value;
}

const char *
ember_marks_intern (EmberMarks *marks, const char *message)
{
  if (marks->messages == NULL)
    marks->messages = g_string_chunk_new (4096);
  return ember_strings_intern_text (marks->messages, message != NULL ? message : "");
}

void
ember_marks_append (EmberMarks *marks, EmberMarkKindId kind, EmberProcessId process, gint64 time_ns,
                    gint64 duration_ns, const char *message)
{
  gsize row = ember_marks_grow (marks, 1);

  marks->time_ns[row] = time_ns;
  marks->duration_ns[row] = duration_ns;
  marks->kind[row] = kind;
  marks->process[row] = process;
  marks->message[row] = ember_marks_intern (marks, message);
}

void
ember_points_sort (EmberPoints *points, EmberTrack *tracks, guint32 n_tracks)
{
  gsize row = 0;

  ember_columns_sort (points_columns (points), points->track, points->len);
  for (EmberTrackId id = 0; id < n_tracks; id++) {
    tracks[id].first_point = row;
    while (row < points->len && points->track[row] == id)
      row++;
    tracks[id].n_points = row - tracks[id].first_point;
  }
}

void
ember_marks_sort (EmberMarks *marks)
{
  ember_columns_sort (marks_columns (marks), NULL, marks->len);
}

void
ember_points_clear (EmberPoints *points)
{
  ember_columns_clear (points_columns (points));
  points->len = points->capacity = 0;
}

void
ember_marks_clear (EmberMarks *marks)
{
  ember_columns_clear (marks_columns (marks));
  g_clear_pointer (&marks->messages, g_string_chunk_free);
  marks->len = marks->capacity = 0;
}

static const struct {
  const char *name;
  EmberTrackUnit unit;
} kinds[EMBER_N_TRACK_KINDS] = {
  [EMBER_TRACK_PROGRAM] = { "program", EMBER_TRACK_UNIT_NONE },
  [EMBER_TRACK_CPU_USE] = { "cpu_use", EMBER_TRACK_UNIT_PERCENT },
  [EMBER_TRACK_CPU_FREQUENCY] = { "cpu_frequency", EMBER_TRACK_UNIT_HERTZ },
  [EMBER_TRACK_CPU_ONLINE] = { "cpu_online", EMBER_TRACK_UNIT_NONE },
  [EMBER_TRACK_CORE_TYPE] = { "core_type", EMBER_TRACK_UNIT_NONE },
  [EMBER_TRACK_DEVICE_FREQUENCY] = { "device_frequency", EMBER_TRACK_UNIT_HERTZ },
  [EMBER_TRACK_DISK_READ] = { "disk_read", EMBER_TRACK_UNIT_BYTES_PER_SECOND },
  [EMBER_TRACK_DISK_WRITE] = { "disk_write", EMBER_TRACK_UNIT_BYTES_PER_SECOND },
  [EMBER_TRACK_NETWORK_IN] = { "network_received", EMBER_TRACK_UNIT_BYTES_PER_SECOND },
  [EMBER_TRACK_NETWORK_OUT] = { "network_sent", EMBER_TRACK_UNIT_BYTES_PER_SECOND },
  [EMBER_TRACK_POWER] = { "power", EMBER_TRACK_UNIT_WATTS },
  [EMBER_TRACK_TEMPERATURE] = { "temperature", EMBER_TRACK_UNIT_CELSIUS },
  [EMBER_TRACK_SYSTEM_MEMORY] = { "system_memory", EMBER_TRACK_UNIT_BYTES },
  [EMBER_TRACK_RESIDENT] = { "resident_memory", EMBER_TRACK_UNIT_BYTES },
  [EMBER_TRACK_VIRTUAL] = { "virtual_memory", EMBER_TRACK_UNIT_BYTES },
  [EMBER_TRACK_HEAP] = { "heap", EMBER_TRACK_UNIT_BYTES },
  [EMBER_TRACK_RECORDER_CPU] = { "recorder_cpu", EMBER_TRACK_UNIT_PERCENT },
  [EMBER_TRACK_RECORDER_MEMORY] = { "recorder_memory", EMBER_TRACK_UNIT_BYTES },
  [EMBER_TRACK_RING_FILL] = { "ring_fill", EMBER_TRACK_UNIT_PERCENT },
  [EMBER_TRACK_THROTTLED] = { "throttled", EMBER_TRACK_UNIT_NONE },
};

const char *
ember_track_kind_get_name (EmberTrackKind kind)
{
  return kinds[kind].name;
}

EmberTrackUnit
ember_track_kind_get_unit (EmberTrackKind kind)
{
  return kinds[kind].unit;
}

const char *
ember_track_unit_get_name (EmberTrackUnit unit)
{
  static const char *const names[EMBER_N_TRACK_UNITS] = {
    "", "percent", "hertz", "bytes", "bytes_per_second", "watts", "celsius",
  };

  return names[unit];
}

const char *
ember_log_level_get_name (EmberLogLevel level)
{
  static const char *const names[EMBER_N_LEVELS] = {
    NULL, "debug", "info", "message", "warning", "critical", "error",
  };

  return names[level];
}
