/* The processes of a Sysprof capture and their mappings. Its frames are in no order of time, and a
 * process that ran already is described after its first samples; so all are noted before any is
 * looked up. Times are those of the profile. */
#pragma once

#include "import/tally.h"
#include "ingest/sysprof/frame.h"

typedef struct {
  guint64 start, end, offset, inode;
  gint64 time_ns;
  gint32 pid;
  const char *path;
  const char *build_id; /* or NULL */
  guint64 reach;        /* the highest end among this one and those before it */
} EmberSysprofMap;

typedef struct _EmberSysprofTasks EmberSysprofTasks;

EmberSysprofTasks *ember_sysprof_tasks_new (EmberProfile *profile);
void ember_sysprof_tasks_free (EmberSysprofTasks *tasks);

/* A map, a process, a fork or an exit. */
void ember_sysprof_tasks_note (EmberSysprofTasks *tasks, const EmberSysprofFrame *frame);
void ember_sysprof_tasks_sort (EmberSysprofTasks *tasks);

/* These add it to the profile at the first call. */
EmberProcessId ember_sysprof_tasks_get_process (EmberSysprofTasks *tasks, gint32 pid,
                                                gint64 time_ns);
EmberThreadId ember_sysprof_tasks_get_thread (EmberSysprofTasks *tasks, gint32 pid, gint32 tid,
                                              gint64 time_ns);

/* A number that stands for the address space of @pid at that time, and changes when it may have. */
guint32 ember_sysprof_tasks_get_space (EmberSysprofTasks *tasks, gint32 pid, gint64 time_ns);
const EmberSysprofMap *ember_sysprof_tasks_find_map (EmberSysprofTasks *tasks, gint32 pid,
                                                     gint64 time_ns, guint64 address);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (EmberSysprofTasks, ember_sysprof_tasks_free)
