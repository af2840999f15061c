/* Turns perf records, in order of time, into a profile: processes, threads, stacks, slices and
 * waits. One thread uses it. */
#pragma once

#include "binary/binary.h"
#include "ingest/event.h"
#include "perf/record.h"

typedef struct _EmberIngest EmberIngest;

/* What the records do not say comes from the machine that they were made on. Each may be NULL. */
typedef struct {
  /* The file behind a mapping of @pid, or NULL. It must be that very build. */
  EmberBinary *(*open_binary) (gpointer data, gint32 pid, const EmberPerfMap *map);
  /* Calls ember_ingest_describe_*() for a process that is new to us or may have changed unseen. */
  void (*describe_process) (gpointer data, EmberIngest *ingest, gint32 pid);
  /* For g_free(); NULL unless @pid is still the program called @name. */
  char *(*read_command_line) (gpointer data, gint32 pid, const char *name);
  /* For g_free(), or NULL: the name of a process that is not recorded. */
  char *(*read_name) (gpointer data, gint32 pid);
  /* @pid has mapped anonymous code, or else the @jitdump file. Called again
   * when the code gets a @module, which is EMBER_NONE until a sample has hit it. */
  void (*saw_jit) (gpointer data, gint32 pid, EmberProcessId process, EmberModuleId module,
                   const char *jitdump);
  /* Such a process has ended. */
  void (*end_jit) (gpointer data, EmberProcessId process);
  /* A sample of @pid is the first to hit @module. @binary is NULL if it could not be opened. */
  void (*saw_module) (gpointer data, gint32 pid, EmberModuleId module, EmberBinary *binary);
  /* The module of the kernel's code at @address, if not all is to be "[kernel]". */
  EmberModuleId (*find_kernel_module) (gpointer data, guint64 address);
} EmberIngestHost;

typedef struct {
  guint64 start_ns;          /* time 0, on the records' clock */
  gboolean whole_system;     /* the events are per CPU, and not inherited by threads */
  gboolean in_pid_namespace; /* so tracepoints give other tids than records do */
  guint frequency_hz;
  guint max_chain; /* kernel.perf_event_max_stack */
  gboolean arm64;

  /* The records are another recorder's. CPUs join the profile as they are met, files are opened
   * when a stack needs them, and a chain that comes without a stack copy is taken as it is. */
  gboolean is_import;
  gboolean lacks_switches;   /* so nothing is known of slices */
  gboolean lacks_exec_marks; /* an exec looks like a renaming, as before Linux 3.16 */
  gboolean cannot_unwind;    /* the registers are those of a machine that is not known here */
  guint max_calls;           /* that the CPU's branch records hold */
} EmberIngestOptions;

/* @profile must outlive it, and have its CPUs already unless it is an import. */
EmberIngest *ember_ingest_new (EmberProfile *profile, const EmberIngestOptions *options,
                               const EmberIngestHost *host, gpointer data);
void ember_ingest_free (EmberIngest *ingest);

/* Adds its metrics to the profile. Returns the number that its samples must bear as their event. */
guint32 ember_ingest_add_event (EmberIngest *ingest, const EmberIngestEvent *event);

/* From now on switches make waits. Adds the metric "wait", and before it "wall" unless @running,
 * the metric of CPU time, is EMBER_NONE. @has_stacks says whether an event has the role to give
 * any. */
void ember_ingest_add_waits (EmberIngest *ingest, EmberMetricId running, gboolean has_stacks);

/* A record whose CPU is EMBER_NO_CPU takes no part in slices. */
void ember_ingest_add (EmberIngest *ingest, const EmberPerfRecord *record);

/* Takes from the machine, ahead of a record's turn, what may soon be gone: a mapping's file, or a
 * new program's command line. */
void ember_ingest_foresee (EmberIngest *ingest, const EmberPerfRecord *record);

/* Whether losses are known to have spared the mappings, which then need not be read again. */
void ember_ingest_set_lost_only_samples (EmberIngest *ingest, gboolean only_samples);

/* What a process looks like now. Describe it before its threads and its mappings. */
void ember_ingest_describe_process (EmberIngest *ingest, gint32 pid, const char *name);
/* Instead, for one that a recorder has forked: it is to be the program that it is about to run. */
void ember_ingest_describe_launcher (EmberIngest *ingest, gint32 pid, const char *name);
void ember_ingest_describe_thread (EmberIngest *ingest, gint32 pid, gint32 tid, const char *name);
/* What a thread was doing when the recording began, which is of no use later or without waits. */
gboolean ember_ingest_wants_states (const EmberIngest *ingest);
void ember_ingest_describe_state (EmberIngest *ingest, gint32 pid, gint32 tid, gboolean is_asleep);
/* @time_ns, on the records' clock, is when that was so. Records may lag behind it, and what it
 * contradicts counts as unknown code until they have caught up. */
void ember_ingest_describe_map (EmberIngest *ingest, gint32 pid, const EmberPerfMap *map,
                                guint64 time_ns);

/* For a source whose records come from inside a program, and which keeps in step with these. */

guint64 ember_ingest_get_start_ns (const EmberIngest *ingest);
/* The latest to have had @pid, or EMBER_NONE. Once it has ended, the two functions below take it
 * only until the next flush. */
EmberProcessId ember_ingest_find_process (const EmberIngest *ingest, gint32 pid);
/* Another thread of @process stands in for one that it does not have. */
EmberThreadId ember_ingest_find_thread (EmberIngest *ingest, EmberProcessId process, gint32 tid);
/* The stack of @n_calls addresses, at least one, each inside a call and the leaf first, by what is
 * mapped now. @cut is EMBER_N_CUTS if they reach the root. */
EmberStackId ember_ingest_add_calls (EmberIngest *ingest, EmberProcessId process,
                                     const guint64 *calls, gsize n_calls, EmberCut cut);

/* An event that had to share a counter ran for only part of the time. Multiplies what it has
 * counted since the last call, which must not have been committed yet. */
void ember_ingest_scale (EmberIngest *ingest, guint32 event, double factor);

/* Brings the profile's slices, waits and duration up to @time_ns, on the records' clock, before a
 * commit, and frees what it knew of threads and processes that are long gone.
 * @is_end says that no record at all is still to come. */
void ember_ingest_flush (EmberIngest *ingest, guint64 time_ns, gboolean is_end);

typedef struct {
  guint64 n_samples;
  guint64 running_ns; /* on CPUs, by the switches */
} EmberIngestTotals;

EmberIngestTotals ember_ingest_get_totals (const EmberIngest *ingest);
/* Of all the samples of an event's @metric, committed or not. */
guint64 ember_ingest_get_weight (const EmberIngest *ingest, EmberMetricId metric);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (EmberIngest, ember_ingest_free)
