/* The frames of Sysprof's capture format, wherever they come from: a file, or a ring that a program
 * writes with libsysprof-capture. Decoding allocates nothing, and trusts nothing. */
#pragma once

#include <glib.h>

#define EMBER_SYSPROF_FRAME_HEADER_SIZE 24

typedef enum {
  EMBER_SYSPROF_TIMESTAMP = 1,
  EMBER_SYSPROF_SAMPLE = 2,
  EMBER_SYSPROF_MAP = 3,
  EMBER_SYSPROF_PROCESS = 4,
  EMBER_SYSPROF_FORK = 5,
  EMBER_SYSPROF_EXIT = 6,
  EMBER_SYSPROF_JIT_MAP = 7,
  EMBER_SYSPROF_COUNTER_DEFINITIONS = 8,
  EMBER_SYSPROF_COUNTER_VALUES = 9,
  EMBER_SYSPROF_MARK = 10,
  EMBER_SYSPROF_METADATA = 11,
  EMBER_SYSPROF_LOG = 12,
  EMBER_SYSPROF_FILE_CHUNK = 13,
  EMBER_SYSPROF_ALLOCATION = 14,
  EMBER_SYSPROF_OVERLAY = 15,
  EMBER_SYSPROF_N_TYPES /* that are decoded; of later ones only the header is */
} EmberSysprofType;

/* Pointers lead into the frame's bytes. Strings end within them, but need not be UTF-8. */
typedef struct {
  guint type; /* EmberSysprofType */
  gint cpu;   /* or -1 */
  gint32 pid; /* or -1 */
  gint64 time_ns;
  gboolean is_big_endian;

  /* Addresses of a sample or an allocation, leaf first; counters; slots of values; bytes of a
   * file's chunk or of a JIT map. Read all but a chunk's with the functions below. */
  const guint8 *items;
  gsize n_items;

  union {
    struct {
      gint32 tid;
      guint64 address; /* of an allocation, as is the size, which is 0 where it is freed */
      gint64 size;
    } stack;
    struct {
      guint64 start, end, offset, inode;
      const char *path;
      const char *build_id; /* or NULL */
    } map;
    const char *command_line;
    gint32 child_pid;
    struct {
      gint64 duration_ns;
      char group[25];
      char name[41];
      const char *message;
    } mark;
    struct {
      guint severity; /* GLogLevelFlags */
      char domain[33];
      const char *message;
    } log;
    struct {
      char id[41];
      const char *text;
    } metadata;
    struct {
      const char *path;
      gboolean is_last;
    } chunk;
    struct {
      const char *source; /* a folder of the host, which the process sees as the next */
      const char *target;
    } overlay;
  };
} EmberSysprofFrame;

typedef struct {
  guint32 id;
  gboolean is_double;
  guint64 bits; /* of its first value */
  char category[33];
  char name[33];
} EmberSysprofCounter;

/* An unsigned number of @size bytes, at any alignment. */
guint64 ember_sysprof_read_number (const guint8 *bytes, guint size, gboolean is_big_endian);

/* A frame's length is its first two bytes. FALSE if its content does not fit in the @size bytes. */
gboolean ember_sysprof_decode (const guint8 *bytes, gsize size, gboolean is_big_endian,
                               EmberSysprofFrame *frame);

guint64 ember_sysprof_get_address (const EmberSysprofFrame *frame, gsize i);
void ember_sysprof_get_counter (const EmberSysprofFrame *frame, gsize i,
                                EmberSysprofCounter *counter);
/* Returns the counter's id, or 0 for an empty slot. */
guint32 ember_sysprof_get_value (const EmberSysprofFrame *frame, gsize i, guint64 *bits);
double ember_sysprof_to_double (guint64 bits, gboolean is_double);
/* Takes the next entry off a JIT map, and returns its name; or NULL. */
const char *ember_sysprof_take_jit_entry (EmberSysprofFrame *frame, guint64 *address);
