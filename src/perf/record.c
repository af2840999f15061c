#include "perf/record.h"

#include <string.h>
#include <sys/sysmacros.h>

#include "perf/cursor.h"

/* Newer than the headers of the baseline. */
#define CONTEXT_USER_DEFERRED ((guint64) -640)
#define SAMPLE_BRANCH_COUNTERS (1U << 19)

/* One word if @type has @field. */
static guint64
take_optional (EmberCursor *cursor, guint64 type, guint64 field)
{
  return (type & field) != 0 ? ember_cursor_take_u64 (cursor) : 0;
}

static void
take_ids (EmberCursor *cursor, gint32 *first, gint32 *second)
{
  *first = (gint32) ember_cursor_take_u32 (cursor);
  *second = (gint32) ember_cursor_take_u32 (cursor);
}

static guint
count_bits (guint64 bits)
{
  return (guint) __builtin_popcountll (bits);
}

/* The fields that samples and other records share, in the same order. */
static void
take_context (EmberCursor *cursor, guint64 type, EmberPerfRecord *record)
{
  if ((type & PERF_SAMPLE_TID) != 0)
    take_ids (cursor, &record->pid, &record->tid);
  record->time_ns = take_optional (cursor, type, PERF_SAMPLE_TIME);
  take_optional (cursor, type, PERF_SAMPLE_ADDR);
  if ((type & PERF_SAMPLE_ID) != 0)
    record->id = ember_cursor_take_u64 (cursor);
  take_optional (cursor, type, PERF_SAMPLE_STREAM_ID);
  if ((type & PERF_SAMPLE_CPU) != 0) {
    record->cpu = ember_cursor_take_u32 (cursor);
    ember_cursor_take_u32 (cursor);
  }
}

static void
take_readings (EmberCursor *cursor, guint64 format, EmberPerfSample *sample)
{
  gboolean is_group = (format & PERF_FORMAT_GROUP) != 0;
  guint64 n = is_group ? ember_cursor_take_u64 (cursor) : 1;
  guint n_times =
      count_bits (format & (PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING));
  /* A group's times come before its rows; those of a lone event are within its row. */
  guint n_within = is_group ? 0 : n_times;

  ember_cursor_take (cursor, n_times - n_within, sizeof (guint64));
  sample->reading_stride =
      (guint8) (1 + n_within + count_bits (format & (PERF_FORMAT_ID | PERF_FORMAT_LOST)));
  sample->reading_id_at = (format & PERF_FORMAT_ID) != 0 ? (guint8) (1 + n_within) : 0;
  sample->readings = ember_cursor_take (cursor, n, sample->reading_stride * sizeof (guint64));
  sample->n_readings = sample->readings != NULL ? (guint16) n : 0;
}

static void
take_chains (EmberCursor *cursor, EmberPerfSample *sample)
{
  guint64 n = ember_cursor_take_u64 (cursor);
  const guint64 *chain = ember_cursor_take (cursor, n, sizeof *chain);

  for (gsize i = 0; chain != NULL && i < n;) {
    /* Whatever comes before a marker is the sampled context's. */
    guint64 context =
        sample->in_kernel ? (guint64) PERF_CONTEXT_KERNEL : (guint64) PERF_CONTEXT_USER;
    if (chain[i] >= (guint64) PERF_CONTEXT_MAX)
      context = chain[i++];

    if (context == CONTEXT_USER_DEFERRED) {
      sample->user_cookie = i < n ? chain[i] : 0;
      return;
    }

    gsize first = i;
    while (i < n && chain[i] < (guint64) PERF_CONTEXT_MAX)
      i++;
    if (context == (guint64) PERF_CONTEXT_KERNEL && sample->kernel_chain == NULL) {
      sample->kernel_chain = &chain[first];
      sample->kernel_length = i - first;
    } else if (context == (guint64) PERF_CONTEXT_USER && sample->user_chain == NULL) {
      sample->user_chain = &chain[first];
      sample->user_length = i - first;
    }
  }
}

static void
take_branches (EmberCursor *cursor, guint64 type, EmberPerfSample *sample)
{
  guint64 n = ember_cursor_take_u64 (cursor);

  take_optional (cursor, type, PERF_SAMPLE_BRANCH_HW_INDEX);

  const struct perf_branch_entry *branches = ember_cursor_take (cursor, n, sizeof *branches);
  if ((type & SAMPLE_BRANCH_COUNTERS) != 0)
    ember_cursor_take (cursor, n, sizeof (guint64));
  if (branches != NULL && (type & PERF_SAMPLE_BRANCH_CALL_STACK) != 0) {
    sample->calls = branches;
    sample->n_calls = n;
  }
}

static void
take_user_state (EmberCursor *cursor, const EmberPerfLayout *layout, EmberPerfSample *sample)
{
  guint64 abi = take_optional (cursor, layout->sample_type, PERF_SAMPLE_REGS_USER);

  if (abi != PERF_SAMPLE_REGS_ABI_NONE) {
    sample->is_32_bit = abi == PERF_SAMPLE_REGS_ABI_32;
    sample->register_mask = layout->register_mask;
    sample->registers =
        ember_cursor_take (cursor, count_bits (layout->register_mask), sizeof (guint64));
  }

  sample->stack_limit = take_optional (cursor, layout->sample_type, PERF_SAMPLE_STACK_USER);
  if (sample->stack_limit > 0) {
    sample->stack = ember_cursor_take (cursor, sample->stack_limit, 1);
    sample->stack_size = ember_cursor_take_u64 (cursor);
    cursor->overrun |= sample->stack_size > sample->stack_limit;
  }
}

static void
take_sample (EmberCursor *cursor, guint misc, const EmberPerfLayout *layout,
             EmberPerfRecord *record)
{
  const guint64 type = layout->sample_type;
  EmberPerfSample *sample = &record->sample;

  record->kind = EMBER_PERF_SAMPLE;
  record->id = take_optional (cursor, type, PERF_SAMPLE_IDENTIFIER);
  sample->mode = (guint8) (misc & PERF_RECORD_MISC_CPUMODE_MASK);
  sample->in_kernel = sample->mode == PERF_RECORD_MISC_KERNEL;
  sample->ip = take_optional (cursor, type, PERF_SAMPLE_IP);
  take_context (cursor, type, record);
  sample->period = take_optional (cursor, type, PERF_SAMPLE_PERIOD);
  if ((type & PERF_SAMPLE_READ) != 0)
    take_readings (cursor, layout->read_format, sample);
  if ((type & PERF_SAMPLE_CALLCHAIN) != 0)
    take_chains (cursor, sample);
  if ((type & PERF_SAMPLE_RAW) != 0) {
    sample->raw_size = ember_cursor_take_u32 (cursor);
    sample->raw = ember_cursor_take (cursor, sample->raw_size, 1);
    if ((sample->raw_size + sizeof (guint32)) % sizeof (guint64) != 0) {
      cursor->overrun = TRUE;
      return;
    }
  }
  if ((type & PERF_SAMPLE_BRANCH_STACK) != 0)
    take_branches (cursor, layout->branch_sample_type, sample);
  take_user_state (cursor, layout, sample);
}

/* Takes the context off the end of a record that is not a sample. */
static void
take_trailer (EmberCursor *cursor, guint64 type, EmberPerfRecord *record)
{
  type &= PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID |
          PERF_SAMPLE_CPU | PERF_SAMPLE_IDENTIFIER;

  gsize size = count_bits (type) * sizeof (guint64);
  if (size > (gsize) (cursor->end - cursor->next)) {
    cursor->overrun = TRUE;
    return;
  }

  EmberCursor trailer = { cursor->end - size, cursor->end, FALSE };
  cursor->end -= size;
  take_context (&trailer, type, record);
  if ((type & PERF_SAMPLE_IDENTIFIER) != 0)
    record->id = ember_cursor_take_u64 (&trailer);
}

char *
ember_perf_build_id_to_hex (const guint8 *bytes, gsize size)
{
  static const char digits[] = "0123456789abcdef";
  char *hex = g_malloc0 (2 * size + 1);

  for (gsize i = 0; i < size; i++) {
    hex[2 * i] = digits[bytes[i] >> 4];
    hex[2 * i + 1] = digits[bytes[i] & 15];
  }
  return hex;
}

static void
take_file_identity (EmberCursor *cursor, guint misc, EmberPerfMap *map)
{
  if ((misc & PERF_RECORD_MISC_MMAP_BUILD_ID) != 0) {
    struct {
      guint8 size;
      guint8 reserved[3];
      guint8 bytes[EMBER_MAX_BUILD_ID_BYTES];
    } id = { 0 };

    ember_cursor_take_into (cursor, &id, sizeof id);

    g_autofree char *hex = ember_perf_build_id_to_hex (id.bytes, MIN (id.size, sizeof id.bytes));
    g_strlcpy (map->build_id, hex, sizeof map->build_id);
  } else {
    guint32 major = ember_cursor_take_u32 (cursor);
    map->device = makedev (major, ember_cursor_take_u32 (cursor));
    map->inode = ember_cursor_take_u64 (cursor);
    map->generation = ember_cursor_take_u64 (cursor);
  }
}

static void
take_map (EmberCursor *cursor, const struct perf_event_header *header, EmberPerfRecord *record)
{
  EmberPerfMap *map = &record->map;

  if ((header->misc & PERF_RECORD_MISC_MMAP_DATA) == 0)
    record->kind = EMBER_PERF_MAP;
  take_ids (cursor, &record->pid, &record->tid);
  map->start = ember_cursor_take_u64 (cursor);
  /* Old versions of perf let the kernel's mapping run past the end of the address space. */
  if (!g_uint64_checked_add (&map->end, map->start, ember_cursor_take_u64 (cursor))) {
    map->end = G_MAXUINT64;
    cursor->overrun |= record->pid != -1;
  }
  map->file_offset = ember_cursor_take_u64 (cursor);
  if (header->type == PERF_RECORD_MMAP2) {
    take_file_identity (cursor, header->misc, map);
    /* The protection and the flags, unless the path follows at once as it did before Linux 3.16.
     * "perf inject --jit" gives a file's mode as the protection, so only its upper half is sure. */
    if (ember_cursor_get_left (cursor) < sizeof (guint32) ||
        (cursor->next[2] == 0 && cursor->next[3] == 0) || *cursor->next < ' ')
      ember_cursor_take_u64 (cursor);
  }
  map->path = ember_cursor_take_string (cursor);
}

static void
take_sideband (EmberCursor *cursor, const struct perf_event_header *header, EmberPerfRecord *record)
{
  switch (header->type) {
  case PERF_RECORD_MMAP:
  case PERF_RECORD_MMAP2:
    take_map (cursor, header, record);
    break;
  case PERF_RECORD_COMM:
    record->kind = EMBER_PERF_NAME;
    take_ids (cursor, &record->task.pid, &record->task.tid);
    record->task.name = ember_cursor_take_string (cursor);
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
    ember_cursor_take_u64 (cursor); /* the event that noticed */
    record->n_lost = ember_cursor_take_u64 (cursor);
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

  EmberCursor cursor = { (const guint8 *) (header + 1), (const guint8 *) header + header->size,
                         FALSE };
  memset (record, 0, sizeof *record);
  if (header->type == PERF_RECORD_SAMPLE) {
    take_sample (&cursor, header->misc, layout, record);
  } else {
    take_trailer (&cursor, layout->lacks_trailers ? 0 : layout->sample_type, record);
    take_sideband (&cursor, header, record);
  }
  return !cursor.overrun;
}

EmberPerfRecord *
ember_perf_record_copy (const EmberPerfRecord *record, EmberPerfAllocator allocate, gpointer data)
{
  EmberPerfRecord moved = *record;
  EmberPerfSample *sample = &moved.sample;
  struct Part {
    gconstpointer *bytes;
    gsize size;
  } parts[7];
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
    parts[n_parts++] =
        (struct Part){ (gconstpointer *) &sample->calls, sample->n_calls * sizeof *sample->calls };
    parts[n_parts++] = (struct Part){ (gconstpointer *) &sample->stack, sample->stack_size };
    parts[n_parts++] = (struct Part){ (gconstpointer *) &sample->raw, sample->raw_size };
  } else if (moved.kind == EMBER_PERF_MAP) {
    parts[n_parts++] =
        (struct Part){ (gconstpointer *) &moved.map.path, strlen (moved.map.path) + 1 };
  } else if (moved.kind == EMBER_PERF_NAME) {
    parts[n_parts++] =
        (struct Part){ (gconstpointer *) &moved.task.name, strlen (moved.task.name) + 1 };
  }

  gsize size = sizeof moved;
  for (gsize i = 0; i < n_parts; i++)
    size += parts[i].size;

  EmberPerfRecord *copy = allocate != NULL ? allocate (size, data) : g_malloc (size);
  guint8 *next = (guint8 *) (copy + 1);
  for (gsize i = 0; i < n_parts; i++) {
    if (parts[i].size > 0)
      memcpy (next, *parts[i].bytes, parts[i].size);
    *parts[i].bytes = *parts[i].bytes != NULL ? next : NULL;
    next += parts[i].size;
  }
  *copy = moved;
  return copy;
}
