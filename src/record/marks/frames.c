#include "record/marks/frames.h"

/* The last frame of a thread. */
#define FAREWELL 0xff

/* Makes the frame's times the profile's. FALSE if it lies outside the recording. */
static gboolean
place (EmberMarkReader *reader, EmberSysprofFrame *frame)
{
  if (frame->time_ns < reader->start_ns || frame->time_ns > reader->end_ns) {
    reader->n_mistimed++;
    return FALSE;
  }
  if (frame->type == EMBER_SYSPROF_MARK &&
      frame->mark.duration_ns > reader->end_ns - frame->time_ns) {
    reader->n_mistimed++;
    frame->mark.duration_ns = reader->end_ns - frame->time_ns;
  }
  frame->time_ns -= reader->start_ns;
  reader->n_placed++;
  return TRUE;
}

static void
add_frame (EmberMarkReader *reader, EmberSysprofScope scope, EmberSysprofFrame *frame)
{
  switch (frame->type) {
  case EMBER_SYSPROF_MARK:
  case EMBER_SYSPROF_LOG:
    if (reader->profile->n_mark_kinds >= EMBER_MAX_MARK_KINDS)
      reader->n_excess++;
    else if (place (reader, frame))
      ember_sysprof_timeline_mark (reader->timeline, frame, scope.process);
    break;
  case EMBER_SYSPROF_COUNTER_DEFINITIONS:
    if (reader->n_counters + frame->n_items > EMBER_MAX_PROGRAM_COUNTERS) {
      reader->n_excess++;
    } else if (place (reader, frame)) {
      reader->n_counters += (guint) frame->n_items;
      ember_sysprof_timeline_define (reader->timeline, frame, scope);
    }
    break;
  case EMBER_SYSPROF_COUNTER_VALUES:
    if (place (reader, frame))
      ember_sysprof_timeline_set (reader->timeline, frame, scope);
    break;
  case FAREWELL:
    break;
  default:
    ember_profile_count (reader->profile, EMBER_DIAGNOSTIC_SKIPPED, 1);
  }
}

void
ember_mark_reader_read (EmberMarkReader *reader, EmberSysprofScope scope, const guint8 *bytes,
                        gsize size)
{
  const gboolean is_big_endian = G_BYTE_ORDER == G_BIG_ENDIAN;

  while (size >= EMBER_SYSPROF_FRAME_HEADER_SIZE) {
    gsize length = ember_sysprof_read_number (bytes, 2, is_big_endian);
    EmberSysprofFrame frame;

    if (length < EMBER_SYSPROF_FRAME_HEADER_SIZE || length > size || length % 8 != 0)
      break;
    if (ember_sysprof_decode (bytes, length, is_big_endian, &frame))
      add_frame (reader, scope, &frame);
    else
      reader->n_damaged++;
    bytes += length;
    size -= length;
  }
  reader->n_damaged += size > 0;
}
