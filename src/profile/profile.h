/* The data model: everything that is known about one recording or import.
 *
 * One thread builds a profile with the ember_profile_add_*() functions, then freezes it. A frozen
 * profile never changes, and any thread may read its fields. Times are nanoseconds since the
 * recording began. Strings belong to the profile. Names are valid UTF-8, and paths are bytes. */
#pragma once

#include "profile/embedded.h"
#include "profile/names.h"
#include "profile/series.h"
#include "profile/tracks.h"

/* The enums of this file are stored in captures: never renumber them. */

typedef enum {
  EMBER_MODULE_FILE = 0,      /* frame offsets are offsets in an ELF file */
  EMBER_MODULE_VDSO = 1,      /* offsets in the vDSO's image */
  EMBER_MODULE_KERNEL = 2,    /* addresses, in the kernel or any of its modules */
  EMBER_MODULE_JIT = 3,       /* addresses in the anonymous code of one process */
  EMBER_MODULE_UNKNOWN = 4,   /* code that no known mapping holds; the offset is 0 */
  EMBER_MODULE_TRUNCATED = 5, /* the root of every cut stack; the offset is an EmberCut */
  EMBER_MODULE_NO_STACK = 6,  /* the one frame of a wait without a stack; an EmberNoStack */
  EMBER_N_MODULE_KINDS
} EmberModuleKind;

/* Why a stack does not reach its root. */
typedef enum {
  EMBER_CUT_STACK_COPY = 0,     /* the stack was deeper than the bytes copied */
  EMBER_CUT_STACK_GAP = 1,      /* the copy ended early, at a page that was not in memory */
  EMBER_CUT_NO_UNWIND_INFO = 2, /* code with neither unwind tables nor a frame pointer */
  EMBER_CUT_NO_FILE = 3,        /* the binary could not be read */
  EMBER_CUT_BAD_FRAME = 4,      /* a return address that is not code, or a stack that loops */
  EMBER_CUT_DEPTH = 5,          /* more frames than the kernel or Emberline follows */
  EMBER_CUT_FRAME_POINTERS = 6, /* only frame pointers were recorded, and their chain broke */
  EMBER_N_CUTS
} EmberCut;

/* Why a wait has no stack. */
typedef enum {
  EMBER_NO_STACK_NOT_RECORDED = 0, /* stacks at switches were not allowed, or not asked for */
  EMBER_NO_STACK_AT_START = 1,     /* the thread was waiting already when the recording began */
  EMBER_NO_STACK_MISSED = 2,       /* switches came too fast, or records were lost */
  EMBER_NO_STACK_NEW_THREAD = 3,   /* the thread had yet to run for the first time */
  EMBER_N_NO_STACKS
} EmberNoStack;

typedef struct {
  EmberModuleKind kind;
  const char *path;     /* as the process saw it; "[kernel]" and the like where there is no file */
  const char *name;     /* the last part of the path; set by ember_profile_add_module() */
  const char *build_id; /* lowercase hex, or NULL */
  guint64 size;         /* with mtime_ns, tells builds apart that have no build-id; 0 if unknown */
  gint64 mtime_ns;
  gint32 pid; /* EMBER_MODULE_JIT: the pid that the runtime names its map file by */
} EmberModule;

/* Whose code a module holds; what the views colour by. */
typedef enum {
  EMBER_ORIGIN_OWN,
  EMBER_ORIGIN_LIBRARY,
  EMBER_ORIGIN_KERNEL,
  EMBER_ORIGIN_JIT,
  EMBER_ORIGIN_NONE, /* [truncated] and [unknown] */
} EmberOrigin;

/* A caller's offset lies inside its call instruction (the return address less one), so that every
 * frame is looked up as it stands. */
typedef struct {
  guint64 offset;
  EmberModuleId module;
} EmberFrame;

/* A prefix tree: a stack is its leaf frame and the stack that called it. */
typedef struct {
  EmberStackId parent; /* less than this stack's id, or EMBER_NONE at a root */
  EmberFrameId frame;
} EmberStack;

/* One program in one process: exec starts another, with the same pid. */
typedef struct {
  gint32 pid;
  const char *name;
  const char *command_line; /* or NULL */
  gint64 start_ns;          /* 0 if it ran before the recording began */
  gint64 end_ns;            /* EMBER_STILL_RUNNING if it outlived the recording */
} EmberProcess;

typedef struct {
  gint32 tid;
  EmberProcessId process;
  const char *name; /* its last; "" in an import without threads */
  gint64 start_ns;
  gint64 end_ns;
} EmberThread;

#define EMBER_STILL_RUNNING G_MAXINT64

typedef enum {
  EMBER_UNIT_NANOSECONDS = 0,
  EMBER_UNIT_BYTES = 1,
  EMBER_UNIT_COUNT = 2,
  EMBER_N_UNITS
} EmberUnit;

/* A cost that views can show: one weight column of one series. */
typedef struct {
  const char *name;
  EmberUnit unit;
  EmberSeriesId series;
  guint column;
  gboolean plus_waits; /* the profile's waits count as well: running and waiting make "wall" */
} EmberMetric;

#define EMBER_METRIC_CPU "cpu"
#define EMBER_METRIC_WAIT "wait"
#define EMBER_METRIC_WALL "wall"

/* A process that was not recorded, but woke a thread that was. */
typedef struct {
  gint32 pid;
  const char *name;
} EmberOutsider;

/* An event's count over the whole recording, whatever samples caught of it. With more events than
 * counters it ran for only part of the time, and the estimate is raw × enabled ÷ running. One that
 * never ran has no value, which is not 0. */
typedef struct {
  const char *name;
  guint64 raw;
  guint64 enabled_ns;
  guint64 running_ns;
} EmberTotal;

/* Records that were lost between two times. */
typedef struct {
  gint64 start_ns;
  gint64 end_ns;
  EmberCpu cpu;
  guint64 n_lost;
} EmberGap;

/* A named count of something that went wrong, or of the recorder's own state. */
typedef struct {
  const char *name;
  guint64 value;
} EmberDiagnostic;

#define EMBER_DIAGNOSTIC_LOST "lost_samples"
#define EMBER_DIAGNOSTIC_THROTTLED "throttled"
#define EMBER_DIAGNOSTIC_SKIPPED "skipped_records"
#define EMBER_DIAGNOSTIC_RING_BYTES "ring_bytes"
#define EMBER_DIAGNOSTIC_STACK_BYTES "stack_copy_bytes"
#define EMBER_DIAGNOSTIC_UNTRACKED \
  "untracked_processes" /* whose memory found no room for a track */
#define EMBER_DIAGNOSTIC_RING_PEAK "ring_peak_bytes"
#define EMBER_DIAGNOSTIC_RECORDER_CPU "recorder_cpu_ns"
#define EMBER_DIAGNOSTIC_RECORDER_MEMORY "recorder_peak_bytes"
#define EMBER_DIAGNOSTIC_THINNED "thinned_ns" /* for so long only some waits got whole stacks */

/* Facts about the whole recording, as text. Any of them may be absent. */
typedef struct {
  const char *key;
  const char *value;
} EmberProperty;

#define EMBER_PROPERTY_FORMAT "format"       /* "ember", or what it was imported from */
#define EMBER_PROPERTY_TITLE "title"         /* what was recorded, for people */
#define EMBER_PROPERTY_TARGET "target"       /* "command", "processes" or "system" */
#define EMBER_PROPERTY_COMMAND "command"     /* quoted for g_shell_parse_argv() */
#define EMBER_PROPERTY_DIRECTORY "directory" /* where the command ran */
#define EMBER_PROPERTY_PIDS "pids"           /* attached to, separated by commas */
#define EMBER_PROPERTY_EVENT "event"         /* "cycles" or "cpu-clock" */
#define EMBER_PROPERTY_EVENTS "events"       /* sampled on besides, as they were asked for */
#define EMBER_PROPERTY_COUNTERS "counters"   /* likewise, read with each sample */
#define EMBER_PROPERTY_WAITS "waits"         /* "stacks", "times" (without stacks) or "off" */
#define EMBER_PROPERTY_FREQUENCY "frequency_hz"
#define EMBER_PROPERTY_UNWIND "unwind"              /* "auto", "fp" or "dwarf" */
#define EMBER_PROPERTY_DATE "date"                  /* ISO 8601 */
#define EMBER_PROPERTY_ARCH "arch"                  /* as uname -m */
#define EMBER_PROPERTY_KERNEL "kernel"              /* as uname -r */
#define EMBER_PROPERTY_BOOT_ID "boot_id"            /* kernel addresses hold for this boot only */
#define EMBER_PROPERTY_CLOCK_START "clock_start_ns" /* CLOCK_MONOTONIC at time 0 */

typedef struct {
  gboolean complete;  /* FALSE if the recording was interrupted, or is still under way */
  gboolean has_times; /* FALSE for an import without timestamps */
  gint64 duration_ns; /* in a frozen profile with times, later than every sample */

  EmberModule *modules;
  guint32 n_modules;
  EmberFrame *frames;
  guint32 n_frames;
  EmberStack *stacks;
  guint32 n_stacks;
  EmberNames *names;       /* covers every frame; NULL until the profile has been named */
  EmberEmbedded *embedded; /* the source and machine code of hot functions, or NULL */

  EmberProcess *processes;
  guint32 n_processes;
  EmberThread *threads;
  guint32 n_threads;
  EmberCpu *cpus; /* that were recorded, ascending */
  guint32 n_cpus;

  EmberSeries *series;
  guint32 n_series;
  EmberMetric *metrics; /* the default first */
  guint32 n_metrics;
  EmberSlices slices;
  EmberSeriesId waits; /* the one series that holds waits, or EMBER_NONE */
  EmberOutsider *outsiders;
  guint32 n_outsiders;
  EmberTotal *totals;
  guint32 n_totals;

  EmberTrack *tracks;
  guint32 n_tracks;
  EmberPoints points;
  EmberMarkKind *mark_kinds;
  guint32 n_mark_kinds;
  EmberMarks marks;

  EmberGap *gaps;
  guint32 n_gaps;
  EmberDiagnostic *diagnostics;
  guint32 n_diagnostics;
  EmberProperty *properties;
  guint32 n_properties;
  const char **warnings; /* whole sentences: what is missing, and the remedy */
  guint32 n_warnings;

  struct _EmberProfileStorage *storage;
} EmberProfile;

EmberProfile *ember_profile_new (void);
EmberProfile *ember_profile_ref (EmberProfile *profile);
void ember_profile_unref (EmberProfile *profile);

/* Building. Strings are copied. Adding to a table may move it. */

/* A copy of @text, made valid UTF-8, that lives as long as the profile. NULL stays NULL. */
const char *ember_profile_intern (EmberProfile *profile, const char *text);

EmberModuleId ember_profile_add_module (EmberProfile *profile, const EmberModule *module);
EmberProcessId ember_profile_add_process (EmberProfile *profile, const EmberProcess *process);
EmberThreadId ember_profile_add_thread (EmberProfile *profile, const EmberThread *thread);
void ember_profile_add_cpu (EmberProfile *profile, EmberCpu cpu);
EmberSeriesId ember_profile_add_series (EmberProfile *profile, guint n_weights);
EmberMetricId ember_profile_add_metric (EmberProfile *profile, const EmberMetric *metric);
/* Makes profile->waits, without a metric. Once. */
EmberSeriesId ember_profile_add_waits (EmberProfile *profile);
guint32 ember_profile_add_outsider (EmberProfile *profile, const EmberOutsider *outsider);
guint32 ember_profile_add_total (EmberProfile *profile, const EmberTotal *total);
EmberTrackId ember_profile_add_track (EmberProfile *profile, const EmberTrack *track);
EmberMarkKindId ember_profile_add_mark_kind (EmberProfile *profile, const EmberMarkKind *kind);
void ember_profile_add_gap (EmberProfile *profile, const EmberGap *gap);
void ember_profile_add_warning (EmberProfile *profile, const char *text);
void ember_profile_count (EmberProfile *profile, const char *diagnostic, guint64 increase);
void ember_profile_raise (EmberProfile *profile, const char *diagnostic, guint64 at_least);
void ember_profile_set_property (EmberProfile *profile, const char *key, const char *value);

/* These give the same id for the same value. */
EmberFrameId ember_profile_add_frame (EmberProfile *profile, EmberModuleId module, guint64 offset);
EmberStackId ember_profile_add_stack (EmberProfile *profile, EmberStackId parent,
                                      EmberFrameId frame);
/* The root stack "[truncated]", under which a stack goes that was cut for @cut. */
EmberStackId ember_profile_add_cut (EmberProfile *profile, EmberCut cut);
/* The stack of a wait that has none. */
EmberStackId ember_profile_add_no_stack (EmberProfile *profile, EmberNoStack why);

/* Make room for @n rows that the caller fills, and knows to be distinct. Return the first. */
EmberFrame *ember_profile_grow_frames (EmberProfile *profile, guint32 n);
EmberStack *ember_profile_grow_stacks (EmberProfile *profile, guint32 n);

/* Empties the series, slices, points and marks, which have been written elsewhere. */
void ember_profile_clear_rows (EmberProfile *profile);

/* Sorts by time, and frees what only building needs. */
void ember_profile_freeze (EmberProfile *profile);

/* A profile that shares the tables of the frozen @profile, under other names. */
EmberProfile *ember_profile_with_names (EmberProfile *profile, EmberNames *names);
/* Likewise for a named @profile, with other source and machine code. */
EmberProfile *ember_profile_with_embedded (EmberProfile *profile, EmberEmbedded *embedded);

/* Reading */

const char *ember_profile_get_property (const EmberProfile *profile, const char *key); /* or NULL */
guint64 ember_profile_get_diagnostic (const EmberProfile *profile, const char *name);  /* or 0 */
EmberMetricId ember_profile_find_metric (const EmberProfile *profile, const char *name);
/* The scaled count. FALSE if the event never ran. */
gboolean ember_total_get_value (const EmberTotal *total, guint64 *value);
EmberOrigin ember_module_get_origin (const EmberModule *module);
const char *ember_no_stack_get_name (EmberNoStack why); /* of the function that stands for it */
const char *ember_unit_get_name (EmberUnit unit);       /* "nanoseconds", "bytes" or "count" */

G_DEFINE_AUTOPTR_CLEANUP_FUNC (EmberProfile, ember_profile_unref)
