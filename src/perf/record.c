#include "perf/record.h"

#include <string.h>
#include <sys/sysmacros.h>

/* Reading past the end gives zeros, and is remembered. */
typedef struct {
  const guint8 *next;
  const guint8 *end;
  gboolean overrun;
} Cursor;

static gconstpointer
take (Cursor *cursor, guint64 n, gsize item_size)
{
  const guint8 *start = cursor->next;

  if (n > (gsize) (cursor->end - start) / item_size) {
    cursor->overrun = TRUE;
    return NULL;
  }
  cursor->next += n * item_size;
  return start;
}

static void
take_into (Cursor *cursor, gpointer value, gsize size)
{
  gconstpointer bytes = take (cursor, 1, size);

  if (bytes != NULL)
    memcpy (value, bytes, size);
}

static guint64
take_u64 (Cursor *cursor)
{
  guint64 value = 0;

  take_into (cursor, &value, sizeof value);
  return value;
}

static guint32
take_u32 (Cursor *cursor)
{
  guint32 value = 0;

  take_into (cursor, &value, sizeof value);
  return value;
}

/* One word if @type has @field. */
static guint64
take_optional (Cursor *cursor, guint64 type, guint64 field)
{
  return (type & field) != 0 ? take_u64 (cursor) : 0;
}

static void
take_ids (Cursor *cursor, gint32 *first, gint32 *second)
{
  *first = (gint32) take_u32 (cursor);
  *second = (gint32) take_u32 (cursor);
}

static const char *
take_last_string (Cursor *cursor)
{
  cursor->overrun |= memchr (cursor->next, '\0', (gsize) (cursor->end - cursor->next)) == NULL;
  return (const char *) cursor->next;
}

static guint
count_bits (guint64 bits)
{
  return (guint) __builtin_popcountll (bits);
}

/* The fields that samples and other records share, in the same order. */
static void
take_context (Cursor *cursor, guint64 type, EmberPerfRecord *record)
{
  if ((type & PERF_SAMPLE_TID) != 0)
    take_ids (cursor, &record->pid, &record->tid);
  record->time_ns = take_optional (cursor, type, PERF_SAMPLE_TIME);
  take_optional (cursor, type, PERF_SAMPLE_ADDR);
  if ((type & PERF_SAMPLE_ID) != 0)
    record->id = take_u64 (cursor);
  take_optional (cursor, type, PERF_SAMPLE_STREAM_ID);
  if ((type & PERF_SAMPLE_CPU) != 0) {
    record->cpu = take_u32 (cursor);
    take_u32 (cursor);
  }
}

static void
take_readings (Cursor *cursor, guint64 format, EmberPerfSample *sample)
{
  gboolean is_group = (format & PERF_FORMAT_GROUP) != 0;
  guint64 n = is_group ? take_u64 (cursor) : 1;
  guint n_times =
      count_bits (format & (PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING));
  /* A group's times come before its rows; those of a lone event are within its row. */
  guint n_within = is_group ? 0 : n_times;

  take (cursor, n_times - n_within, sizeof (guint64));
  sample->reading_stride =
      (guint8) (1 + n_within + count_bits (format & (PERF_FORMAT_ID | PERF_FORMAT_LOST)));
  sample->reading_id_at = (format & PERF_FORMAT_ID) != 0 ? (guint8) (1 + n_within) : 0;
  sample->readings = take (cursor, n, sample->reading_stride * sizeof (guint64));
  sample->n_readings = sample->readings != NULL ? (guint16) n : 0;
}

static void
take_chains (Cursor *cursor, EmberPerfSample *sample)
{
  guint64 n = take_u64 (cursor);
  const guint64 *chain = take (cursor, n, sizeof *chain);
  gsize *length = NULL;

  for (guint64 i = 0; chain != NULL && i < n; i++) {
    if (chain[i] == (guint64) PERF_CONTEXT_KERNEL && sample->kernel_chain == NULL) {
      sample->kernel_chain = &chain[i + 1];
      length = &sample->kernel_length;
    } else if (chain[i] == (guint64) PERF_CONTEXT_USER && sample->user_chain == NULL) {
      sample->user_chain = &chain[i + 1];
      length = &sample->user_length;
    } else if (chain[i] >= (guint64) PERF_CONTEXT_MAX) {
      length = NULL;
    } else if (length != NULL) {
      ++*length;
    }
  }
}

static void
take_user_state (Cursor *cursor, const EmberPerfLayout *layout, EmberPerfSample *sample)
{
  guint64 abi = take_optional (cursor, layout->sample_type, PERF_SAMPLE_REGS_USER);

  if (abi != PERF_SAMPLE_REGS_ABI_NONE) {
    sample->is_32_bit = abi == PERF_SAMPLE_REGS_ABI_32;
    sample->register_mask = layout->register_mask;
    sample->registers = take (cursor, count_bits (layout->register_mask), sizeof (guint64));
  }

  sample->stack_limit = take_optional (cursor, layout->sample_type, PERF_SAMPLE_STACK_USER);
  if (sample->stack_limit > 0) {
    sample->stack = take (cursor, sample->stack_limit, 1);
    sample->stack_size = take_u64 (cursor);
    cursor->overrun |= sample->stack_size > sample->stack_limit;
  }
}

static void
take_sample (Cursor *cursor, guint misc, const EmberPerfLayout *layout, EmberPerfRecord *record)
{
  const guint64 type = layout->sample_type;
  EmberPerfSample *sample = &record->sample;

  record->kind = EMBER_PERF_SAMPLE;
  record->id = take_optional (cursor, type, PERF_SAMPLE_IDENTIFIER);
  sample->in_kernel = (misc & PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_KERNEL;
  sample->ip = take_optional (cursor, type, PERF_SAMPLE_IP);
  take_context (cursor, type, record);
  sample->period = take_optional (cursor, type, PERF_SAMPLE_PERIOD);
  if ((type & PERF_SAMPLE_READ) != 0)
    take_readings (cursor, layout->read_format, sample);
  if ((type & PERF_SAMPLE_CALLCHAIN) != 0)
    take_chains (cursor, sample);
  if ((type & PERF_SAMPLE_RAW) != 0) {
    sample->raw_size = take_u32 (cursor);
    sample->raw = take (cursor, sample->raw_size, 1);
    cursor->overrun |= (sample->raw_size + sizeof (guint32)) % sizeof (guint64) != 0;
  }
  if ((type & PERF_SAMPLE_BRANCH_STACK) != 0) {
    guint64 n = take_u64 (cursor);
    take_optional (cursor, layout->branch_sample_type, PERF_SAMPLE_BRANCH_HW_INDEX);
    take (cursor, n, sizeof (struct perf_branch_entry));
  }
  take_user_state (cursor, layout, sample);
}

/* Takes the context off the end of a record that is not a sample. */
static void
take_trailer (Cursor *cursor, guint64 type, EmberPerfRecord *record)
{
  type &= PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID |
          PERF_SAMPLE_CPU | PERF_SAMPLE_IDENTIFIER;

  gsize size = count_bits (type) * sizeof (guint64);
  if (size > (gsize) (cursor->end - cursor->next)) {
    cursor->overrun = TRUE;
    return;
  }

  Cursor trailer = { cursor->end - size, cursor->end, FALSE };
  cursor->end -= size;
  take_context (&trailer, type, record);
  if ((type & PERF_SAMPLE_IDENTIFIER) != 0)
    record->id = take_u64 (&trailer);
}

static void
take_file_identity (Cursor *cursor, guint misc, EmberPerfMap *map)
{
  if ((misc & PERF_RECORD_MISC_MMAP_BUILD_ID) != 0) {
    struct {
      guint8 size;
      guint8 reserved[3];
      guint8 bytes[EMBER_MAX_BUILD_ID_BYTES];
    } id = { 0 };

    take_into (cursor, &id, sizeof id);
    for (gsize i = 0; i < MIN (id.size, sizeof id.bytes); i++)
      g_snprintf (&map->build_id[2 * i], 3, "%02x", id.bytes[i]);
  } else {
    guint32 major = take_u32 (cursor);
    map->device = makedev (major, take_u32 (cursor));
    map->inode = take_u64 (cursor);
    take_u64 (cursor); /* the inode's generation */
  }
}

static void
take_map (Cursor *cursor, const struct perf_event_header *header, EmberPerfRecord *record)
{
  EmberPerfMap *map = &record->map;

  if ((header->misc & PERF_RECORD_MISC_MMAP_DATA) == 0)
    record->kind = EMBER_PERF_MAP;
  take_ids (cursor, &record->pid, &record->tid);
  map->start = take_u64 (cursor);
  cursor->overrun |= !g_uint64_checked_add (&map->end, map->start, take_u64 (cursor));
  map->file_offset = take_u64 (cursor);
  if (header->type == PERF_RECORD_MMAP2) {
    take_file_identity (cursor, header->misc, map);
    take_u64 (cursor); /* protection and flags */
  }
  map->path = take_last_string (cursor);
}

static void
take_sideband (Cursor *cursor, const struct perf_event_header *header, EmberPerfRecord *record)
{
  switch (header->type) {
  case PERF_RECORD_MMAP:
  case PERF_RECORD_MMAP2:
    take_map (cursor, header, record);
    break;
  case PERF_RECORD_COMM:
    record->kind = EMBER_PERF_NAME;
    take_ids (cursor, &record->task.pid, &record->task.tid);
    record->task.name = take_last_string (cursor);
    record->task.is_exec = (header->misc & PERF_RECORD_MISC_COMM_EXEC) != 0;
    break;
  case PERF_RECORD_FORK:
  case PERF_RECORD_EXIT:
    record->kind = header->type == PERF_RECORD_FORK ? EMBER_PERF_FORK : EMBER_PERF_EXIT;
    take_ids (cursor, &record->task.pid, &record->task.parent_pid);
    take_ids (cursor, &record->task.tid, &record->task.parent_tid);
    break;
  case PERF_RECORD_SWITCH:
  case PERF_RECORD_SWITCH_CPU_WIDE:
    record->kind = EMBER_PERF_SWITCH;
    record->switched.out = (header->misc & PERF_RECORD_MISC_SWITCH_OUT) != 0;
    record->switched.preempted = (header->misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT) != 0;
    break;
  case PERF_RECORD_LOST:
    record->kind = EMBER_PERF_LOST;
    take_u64 (cursor); /* the event that noticed */
    record->n_lost = take_u64 (cursor);
    break;
  case PERF_RECORD_THROTTLE:
    record->kind = EMBER_PERF_THROTTLE;
    break;
  case PERF_RECORD_UNTHROTTLE:
    record->kind = EMBER_PERF_UNTHROTTLE;
    break;
  default:
    break;
  }
}

gboolean
ember_perf_decode (const struct perf_event_header *header, const EmberPerfLayout *layout,
                   EmberPerfRecord *record)
{
  if (header->size < sizeof *header)
    return FALSE;

  Cursor cursor = { (const guint8 *) (header + 1), (const guint8 *) header + header->size, FALSE };
  memset (record, 0, sizeof *record);
  if (header->type == PERF_RECORD_SAMPLE) {
    take_sample (&cursor, header->misc, layout, record);
  } else {
    take_trailer (&cursor, layout->sample_type, record);
    take_sideband (&cursor, header, record);
  }
  return !cursor.overrun;
}

EmberPerfRecord *
ember_perf_record_copy (const EmberPerfRecord *record, gsize *size)
{
  EmberPerfRecord moved = *record;
  EmberPerfSample *sample = &moved.sample;
  struct Part {
    gconstpointer *bytes;
    gsize size;
  } parts[6];
  gsize n_parts = 0;

  /* Words before bytes, which keeps them aligned. */
  if (moved.kind == EMBER_PERF_SAMPLE) {
    parts[n_parts++] = (struct Part){ (gconstpointer *) &sample->kernel_chain,
                                      sample->kernel_length * sizeof (guint64) };
    parts[n_parts++] = (struct Part){ (gconstpointer *) &sample->user_chain,
                                      sample->user_length * sizeof (guint64) };
    parts[n_parts++] = (struct Part){ (gconstpointer *) &sample->registers,
                                      count_bits (sample->register_mask) * sizeof (guint64) };
    parts[n_parts++] =
        (struct Part){ (gconstpointer *) &sample->readings,
                       sizeof (guint64) * sample->n_readings * sample->reading_stride };
    parts[n_parts++] = (struct Part){ (gconstpointer *) &sample->stack, sample->stack_size };
    parts[n_parts++] = (struct Part){ (gconstpointer *) &sample->raw, sample->raw_size };
  } else if (moved.kind == EMBER_PERF_MAP) {
    parts[n_parts++] =
        (struct Part){ (gconstpointer *) &moved.map.path, strlen (moved.map.path) + 1 };
  } else if (moved.kind == EMBER_PERF_NAME) {
    parts[n_parts++] =
        (struct Part){ (gconstpointer *) &moved.task.name, strlen (moved.task.name) + 1 };
  }

  *size = sizeof moved;
  for (gsize i = 0; i < n_parts; i++)
    *size += parts[i].size;

  EmberPerfRecord *copy = g_malloc (*size);
  guint8 *next = (guint8 *) (copy + 1);
  for (gsize i = 0; i < n_parts; i++) {
    if (parts[i].size > 0)
      memcpy (next, *parts[i].bytes, parts[i].size);
    *parts[i].bytes = next;
    next += parts[i].size;
  }
  *copy = moved;
  return copy;
}
