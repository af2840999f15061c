/* What a perf.data says about itself: its events, its machine and its binaries. A file has that in
 * sections around its records, and a pipe in records of perf's own. All of it is untrusted. */
#pragma once

#include "import/import.h"
#include "perf/cursor.h"
#include "perf/record.h"

/* The types of perf's own records, from tools/lib/perf/include/perf/event.h. */
enum {
  EMBER_PERF_DATA_FIRST_TYPE = 64,
  EMBER_PERF_DATA_ATTR = 64,
  EMBER_PERF_DATA_EVENT_TYPE = 65,
  EMBER_PERF_DATA_TRACING_DATA = 66,
  EMBER_PERF_DATA_BUILD_ID = 67,
  EMBER_PERF_DATA_FINISHED_ROUND = 68,
  EMBER_PERF_DATA_ID_INDEX = 69,
  EMBER_PERF_DATA_AUXTRACE = 71,
  EMBER_PERF_DATA_STAT = 76,
  EMBER_PERF_DATA_EVENT_UPDATE = 78,
  EMBER_PERF_DATA_FEATURE = 80,
  EMBER_PERF_DATA_COMPRESSED = 81,
  EMBER_PERF_DATA_COMPRESSED2 = 83,
  EMBER_PERF_DATA_LAST_TYPE = 86,
};

typedef struct {
  guint index;
  struct perf_event_attr attr;
  EmberPerfLayout layout;
  char *name; /* as the file has it, or NULL */
} EmberPerfEvent;

/* One opening of an event. */
typedef struct {
  guint64 id;
  EmberPerfEvent *event;
  gint32 cpu; /* -1 if it followed a thread to any CPU, or that is not known */
} EmberPerfInstance;

typedef struct {
  gboolean is_pipe;
  guint64 data_start;
  guint64 data_end;    /* G_MAXUINT64 in a pipe, and if the recorder did not live to say */
  guint64 stray_start; /* of text after all that a file describes, or 0 */

  GPtrArray *events;
  GHashTable *instances;   /* by id */
  GHashTable *tracepoints; /* by the config of their events */
  GHashTable *build_ids;   /* in hex, by path; "" where the file gives several */

  /* NULL or 0 where the file does not say. */
  char *host;
  char *release;
  char *arch;
  GStrv command_line; /* perf's own */
  guint max_calls;    /* that the CPU's branch records hold */
  guint64 wall_ns;    /* on the wall clock, when the records' clock read clock_ns */
  guint64 clock_ns;
  gboolean is_folder;    /* more records lie in files beside this one */
  gboolean has_counts;   /* of "perf stat record" */
  gboolean has_auxtrace; /* a processor trace */
  gboolean is_cut;       /* a section is missing */
  gboolean is_damaged;   /* one is malformed */
} EmberPerfHeader;

EmberPerfHeader *ember_perf_header_new (void);
void ember_perf_header_free (EmberPerfHeader *header);

/* Reads all the sections of a file that is not in pipe mode. @input must be seekable. */
gboolean ember_perf_header_read (EmberPerfHeader *header, EmberInput *input, GError **error);

/* Takes in one of perf's own records. FALSE if it is malformed. */
gboolean ember_perf_header_add_record (EmberPerfHeader *header,
                                       const struct perf_event_header *record);

/* The event that a record of the kernel's comes from, or NULL. @cpu gets that of its instance. */
EmberPerfEvent *ember_perf_header_find_event (const EmberPerfHeader *header,
                                              const struct perf_event_header *record, gint32 *cpu);

/* Sets an error that says where in the file @cause was met. Returns FALSE. */
gboolean ember_perf_data_fail (GError **error, guint64 offset, const char *cause);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (EmberPerfHeader, ember_perf_header_free)
