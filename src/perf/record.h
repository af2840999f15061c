/* The kernel's perf records, decoded. The bytes are untrusted; 8-byte alignment is the caller's. */
#pragma once

#include <glib.h>
#include <linux/perf_event.h>

/* The parts of a perf_event_attr that say how its records are laid out. */
typedef struct {
  guint64 sample_type;
  guint64 read_format;
  guint64 branch_sample_type;
  guint64 register_mask;
  gboolean lacks_trailers; /* no sample_id_all: only samples say their thread, time and CPU */
} EmberPerfLayout;

typedef enum {
  EMBER_PERF_OTHER,
  EMBER_PERF_SAMPLE,
  EMBER_PERF_MAP,
  EMBER_PERF_NAME,
  EMBER_PERF_FORK,
  EMBER_PERF_EXIT,
  EMBER_PERF_SWITCH,
  EMBER_PERF_LOST,
  EMBER_PERF_THROTTLE,
  EMBER_PERF_UNTHROTTLE,
} EmberPerfKind;

typedef struct {
  guint64 ip;
  gboolean in_kernel;
  guint8 mode; /* PERF_RECORD_MISC_USER, PERF_RECORD_MISC_GUEST_KERNEL and so on */
  guint64 period;
  /* Counts since they began, of the event or its group: n_readings rows of reading_stride words,
   * each a value and then, at reading_id_at unless that is 0, the id of its event. */
  const guint64 *readings;
  guint16 n_readings;
  guint8 reading_stride;
  guint8 reading_id_at;
  guint32 raw_size;
  const guint8 *raw; /* a tracepoint's fields; not aligned */
  /* Leaf first, without context markers. */
  const guint64 *kernel_chain;
  gsize kernel_length;
  const guint64 *user_chain;
  gsize user_length;
  guint64 user_cookie; /* unless 0, the user chain comes in a later record that repeats this */
  /* The calls under way in user code, innermost first, where the CPU kept them (LBR); or NULL. */
  const struct perf_branch_entry *calls;
  gsize n_calls;
  gboolean is_32_bit;
  guint64 register_mask; /* 0 without user registers */
  const guint64 *registers;
  const guint8 *stack;
  gsize stack_size;  /* valid bytes */
  gsize stack_limit; /* room that the kernel had */
} EmberPerfSample;

#define EMBER_MAX_BUILD_ID_BYTES 20

/* An executable mapping. It has a build-id, an inode, or neither. */
typedef struct {
  guint64 start;
  guint64 end;
  guint64 file_offset;
  guint64 device;
  guint64 inode;
  guint64 generation;                              /* of the inode; 0 if unknown */
  char build_id[2 * EMBER_MAX_BUILD_ID_BYTES + 1]; /* hex, or "" */
  const char *path;
} EmberPerfMap;

typedef struct {
  EmberPerfKind kind;
  guint32 cpu;
  guint32 event;   /* what ember_ingest_add_event() gave for its event; not set by decoding */
  guint64 time_ns; /* on the event's clock */
  guint64 id;      /* of the event that was opened, which its inherited copies share */
  /* The thread that was running; 0 if idle or in another pid namespace, -1 if already reaped. */
  gint32 pid;
  gint32 tid;
  union {
    EmberPerfSample sample;
    EmberPerfMap map;
    /* NAME, FORK and EXIT: the thread that it happened to. */
    struct {
      gint32 pid;
      gint32 tid;
      gint32 parent_pid;
      gint32 parent_tid;
      const char *name;
      gboolean is_exec;
    } task;
    struct {
      gboolean out;
      gboolean preempted;
    } switched;
    guint64 n_lost;
  };
} EmberPerfRecord;

/* For g_free(). */
char *ember_perf_build_id_to_hex (const guint8 *bytes, gsize size);

/* @record points into the header->size bytes at @header. Returns FALSE if they are malformed. */
gboolean ember_perf_decode (const struct perf_event_header *header, const EmberPerfLayout *layout,
                            EmberPerfRecord *record);

typedef gpointer (*EmberPerfAllocator) (gsize size, gpointer data);

/* One block with all that @record points to. Without @allocate, it is for g_free(). */
EmberPerfRecord *ember_perf_record_copy (const EmberPerfRecord *record, EmberPerfAllocator allocate,
                                         gpointer data);
