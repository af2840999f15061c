/* Which process and thread each pid and tid stands for at the moment, and what they have mapped. */
#pragma once

#include "ingest/address-space.h"

typedef struct {
  EmberProcessId id;
  gint32 pid;
  GArray *space;
  GPtrArray *threads;        /* the EmberTasks that have not exited */
  guint n_tasks;             /* those, and the others that are not yet forgotten */
  EmberThreadId last_thread; /* to have started, or EMBER_NONE */
  gboolean is_copy;          /* forked, and has not run a program of its own */
  gboolean is_launcher;
  gboolean in_exec; /* its registers may still be those of the program before */
  gboolean is_sampled;
  gboolean has_jit;
  EmberModuleId jit_module; /* or EMBER_NONE */
  guint epoch;              /* of the tasks, when its mappings were last known to be right */
} EmberTaskGroup;

typedef struct {
  EmberThreadId id;
  gint32 tid;
  EmberTaskGroup *group;
} EmberTask;

typedef struct _EmberTasks EmberTasks;

/* @ingest is only passed on to the host. Tasks and groups live until they are forgotten. */
EmberTasks *ember_tasks_new (EmberProfile *profile, const EmberIngestOptions *options,
                             EmberImages *images, const EmberIngestHost *host, gpointer data,
                             EmberIngest *ingest);
void ember_tasks_free (EmberTasks *tasks);

/* Makes up, with the host's help, what no record has introduced. */
EmberTask *ember_tasks_get (EmberTasks *tasks, gint32 pid, gint32 tid);

/* As in ingest.h. */
EmberProcessId ember_tasks_find_process (const EmberTasks *tasks, gint32 pid);
EmberThreadId ember_tasks_find_thread (EmberTasks *tasks, EmberProcessId process, gint32 tid);
EmberTaskGroup *ember_tasks_get_group (EmberTasks *tasks, EmberProcessId process);

void ember_tasks_fork (EmberTasks *tasks, const EmberPerfRecord *record, gint64 time_ns);
void ember_tasks_rename (EmberTasks *tasks, const EmberPerfRecord *record);
EmberTask *ember_tasks_exec (EmberTasks *tasks, const EmberPerfRecord *record, gint64 time_ns);
void ember_tasks_exit (EmberTasks *tasks, EmberTask *task, gint64 time_ns);
void ember_tasks_map (EmberTasks *tasks, gint32 pid, const EmberPerfMap *map);

void ember_tasks_describe_process (EmberTasks *tasks, gint32 pid, const char *name);
void ember_tasks_describe_launcher (EmberTasks *tasks, gint32 pid, const char *name);
void ember_tasks_describe_thread (EmberTasks *tasks, gint32 pid, gint32 tid, const char *name);

void ember_tasks_describe_map (EmberTasks *tasks, gint32 pid, const EmberPerfMap *map,
                               gint64 time_ns);

/* Puts into effect the mappings that were described as of @time_ns or before. */
void ember_tasks_catch_up (EmberTasks *tasks, gint64 time_ns);

/* Reads the command line of an exec ahead of its turn, while the process is still there. */
void ember_tasks_foresee_exec (EmberTasks *tasks, const EmberPerfRecord *record);

/* Records were lost: each process is described again when it is next used. */
void ember_tasks_distrust (EmberTasks *tasks, gint64 time_ns);

/* For an import: frees the mappings of processes that are long gone at @time_ns. */
void ember_tasks_sweep (EmberTasks *tasks, gint64 time_ns);

/* For a recording: frees the tasks that are long gone, and each group with its last task. */
void ember_tasks_forget (EmberTasks *tasks, gint64 time_ns);

/* Calls ember_images_touch() for all that any group has mapped. */
void ember_tasks_touch_images (EmberTasks *tasks);

/* The module for the anonymous code of @group. */
EmberModuleId ember_tasks_get_jit_module (EmberTasks *tasks, EmberTaskGroup *group);
