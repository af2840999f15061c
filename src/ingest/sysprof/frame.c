#include "ingest/sysprof/frame.h"

#include <string.h>

#define COUNTER_SIZE 128
#define SLOTS_IN_GROUP 8 /* eight ids, and then their values */
#define GROUP_SIZE 96
#define CHUNK_PATH_SIZE 256

/* What follows a frame's header. */
typedef struct {
  const guint8 *bytes;
  gsize size;
  gboolean is_big_endian;
  gboolean is_bad;
} Body;

guint64
ember_sysprof_read_number (const guint8 *bytes, guint size, gboolean is_big_endian)
{
  guint64 value = 0;

  if (size == sizeof value) {
    memcpy (&value, bytes, sizeof value);
    return is_big_endian ? GUINT64_FROM_BE (value) : GUINT64_FROM_LE (value);
  }
  for (guint i = 0; i < size; i++)
    value = value << 8 | bytes[is_big_endian ? i : size - 1 - i];
  return value;
}

static gboolean
has (Body *body, gsize offset, gsize size)
{
  body->is_bad |= offset + size > body->size;
  return !body->is_bad;
}

static guint64
get_number (Body *body, gsize offset, guint size)
{
  return has (body, offset, size)
             ? ember_sysprof_read_number (body->bytes + offset, size, body->is_big_endian)
             : 0;
}

static const char *
get_string (Body *body, gsize offset)
{
  if (has (body, offset, 1) && memchr (body->bytes + offset, '\0', body->size - offset) != NULL)
    return (const char *) body->bytes + offset;
  body->is_bad = TRUE;
  return "";
}

/* @copy has room for one more byte than the field. */
static void
copy_string (Body *body, gsize offset, char *copy, gsize room)
{
  memset (copy, 0, room);
  if (has (body, offset, room - 1))
    memcpy (copy, body->bytes + offset, room - 1);
}

static void
set_items (Body *body, EmberSysprofFrame *frame, gsize offset, gsize n, gsize size)
{
  if (has (body, offset, n * size)) {
    frame->items = body->bytes + offset;
    frame->n_items = n;
  }
}

/* Sysprof 45 and later put "@build-id" after the path. */
static void
decode_map (Body *body, EmberSysprofFrame *frame)
{
  frame->map.start = get_number (body, 0, 8);
  frame->map.end = get_number (body, 8, 8);
  frame->map.offset = get_number (body, 16, 8);
  frame->map.inode = get_number (body, 24, 8);
  frame->map.path = get_string (body, 32);

  gsize after = 32 + strlen (frame->map.path) + 1;
  frame->map.build_id = after < body->size && body->bytes[after] == '@' &&
                                memchr (body->bytes + after, '\0', body->size - after) != NULL
                            ? (const char *) body->bytes + after + 1
                            : NULL;
}

static void
decode_body (Body *body, EmberSysprofFrame *frame)
{
  switch (frame->type) {
  case EMBER_SYSPROF_SAMPLE:
    frame->stack.tid = (gint32) get_number (body, 4, 4);
    set_items (body, frame, 8, get_number (body, 0, 2), 8);
    break;
  case EMBER_SYSPROF_ALLOCATION:
    frame->stack.address = get_number (body, 0, 8);
    frame->stack.size = (gint64) get_number (body, 8, 8);
    frame->stack.tid = (gint32) get_number (body, 16, 4);
    set_items (body, frame, 24, get_number (body, 20, 2), 8);
    break;
  case EMBER_SYSPROF_MAP:
    decode_map (body, frame);
    break;
  case EMBER_SYSPROF_PROCESS:
    frame->command_line = get_string (body, 0);
    break;
  case EMBER_SYSPROF_FORK:
    frame->child_pid = (gint32) get_number (body, 0, 4);
    break;
  case EMBER_SYSPROF_JIT_MAP:
    /* Its entries differ in length, and zeros pad the last. */
    if (has (body, 0, 4))
      set_items (body, frame, 4, body->size - 4, 1);
    break;
  case EMBER_SYSPROF_COUNTER_DEFINITIONS:
    set_items (body, frame, 8, get_number (body, 0, 2), COUNTER_SIZE);
    break;
  case EMBER_SYSPROF_COUNTER_VALUES:
    set_items (body, frame, 8, get_number (body, 0, 2), GROUP_SIZE);
    frame->n_items *= SLOTS_IN_GROUP;
    break;
  case EMBER_SYSPROF_MARK:
    frame->mark.duration_ns = (gint64) get_number (body, 0, 8);
    copy_string (body, 8, frame->mark.group, sizeof frame->mark.group);
    copy_string (body, 32, frame->mark.name, sizeof frame->mark.name);
    frame->mark.message = body->size > 72 ? get_string (body, 72) : "";
    break;
  case EMBER_SYSPROF_METADATA:
    copy_string (body, 0, frame->metadata.id, sizeof frame->metadata.id);
    frame->metadata.text = body->size > 40 ? get_string (body, 40) : "";
    break;
  case EMBER_SYSPROF_LOG:
    frame->log.severity = (guint) get_number (body, 0, 2);
    copy_string (body, 8, frame->log.domain, sizeof frame->log.domain);
    frame->log.message = body->size > 40 ? get_string (body, 40) : "";
    break;
  case EMBER_SYSPROF_FILE_CHUNK:
    frame->chunk.is_last = (get_number (body, 0, 1) & (body->is_big_endian ? 0x80 : 1)) != 0;
    frame->chunk.path = get_string (body, 4);
    set_items (body, frame, 4 + CHUNK_PATH_SIZE, get_number (body, 2, 2), 1);
    break;
  case EMBER_SYSPROF_OVERLAY:
    frame->overlay.source = get_string (body, 8);
    frame->overlay.target = get_string (body, 8 + get_number (body, 4, 2) + 1);
    break;
  default:
    break;
  }
}

gboolean
ember_sysprof_decode (const guint8 *bytes, gsize size, gboolean is_big_endian,
                      EmberSysprofFrame *frame)
{
  if (size < EMBER_SYSPROF_FRAME_HEADER_SIZE)
    return FALSE;

  Body body = { bytes + EMBER_SYSPROF_FRAME_HEADER_SIZE, size - EMBER_SYSPROF_FRAME_HEADER_SIZE,
                is_big_endian, FALSE };
  *frame = (EmberSysprofFrame){
    .type = bytes[16],
    .cpu = (gint16) ember_sysprof_read_number (bytes + 2, 2, is_big_endian),
    .pid = (gint32) ember_sysprof_read_number (bytes + 4, 4, is_big_endian),
    .time_ns = (gint64) ember_sysprof_read_number (bytes + 8, 8, is_big_endian),
    .is_big_endian = is_big_endian,
  };
  decode_body (&body, frame);
  return !body.is_bad;
}

guint64
ember_sysprof_get_address (const EmberSysprofFrame *frame, gsize i)
{
  return ember_sysprof_read_number (frame->items + i * 8, 8, frame->is_big_endian);
}

void
ember_sysprof_get_counter (const EmberSysprofFrame *frame, gsize i, EmberSysprofCounter *counter)
{
  Body body = { frame->items + i * COUNTER_SIZE, COUNTER_SIZE, frame->is_big_endian, FALSE };

  copy_string (&body, 0, counter->category, sizeof counter->category);
  copy_string (&body, 32, counter->name, sizeof counter->name);
  counter->id = (guint32) get_number (&body, 116, 3);
  counter->is_double = get_number (&body, 119, 1) == 1;
  counter->bits = get_number (&body, 120, 8);
}

guint32
ember_sysprof_get_value (const EmberSysprofFrame *frame, gsize i, guint64 *bits)
{
  Body body = { frame->items + i / SLOTS_IN_GROUP * GROUP_SIZE, GROUP_SIZE, frame->is_big_endian,
                FALSE };

  *bits = get_number (&body, (gsize) 4 * SLOTS_IN_GROUP + i % SLOTS_IN_GROUP * 8, 8);
  return (guint32) get_number (&body, i % SLOTS_IN_GROUP * 4, 4);
}

double
ember_sysprof_to_double (guint64 bits, gboolean is_double)
{
  double value;

  memcpy (&value, &bits, sizeof value);
  return is_double ? value : (double) (gint64) bits;
}

const char *
ember_sysprof_take_jit_entry (EmberSysprofFrame *frame, guint64 *address)
{
  Body body = { frame->items, frame->n_items, frame->is_big_endian, FALSE };

  *address = get_number (&body, 0, 8);
  const char *name = get_string (&body, 8);
  if (body.is_bad)
    return NULL;
  frame->items += 8 + strlen (name) + 1;
  frame->n_items -= 8 + strlen (name) + 1;
  return name;
}
