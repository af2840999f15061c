#include "record/jit-files.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <time.h>

#include "record/held.h"
#include "record/process-list.h"
#include "record/system.h"

/* File times and process start times are both coarse. */
#define CLOCK_SLACK_S 2

typedef struct {
  gint32 own_pid; /* as it sees it, in its own pid namespace */
  guint32 uid;
  gint64 started_s; /* on the wall clock */
  int root;         /* or -1 for ours */
  int jitdump;      /* held until there is a module for it */
  EmberModuleId module;
  gboolean has_map;
} Runtime;

struct _EmberJitFiles {
  GAsyncQueue *held;
  GHashTable *runtimes; /* by EmberProcessId */
  gint64 started_s;
};

static void
runtime_free (gpointer data)
{
  Runtime *runtime = data;

  ember_close (&runtime->root);
  ember_close (&runtime->jitdump);
  g_free (runtime);
}

EmberJitFiles *
ember_jit_files_new (GAsyncQueue *held)
{
  EmberJitFiles *files = g_new (EmberJitFiles, 1);

  *files =
      (EmberJitFiles){ held, g_hash_table_new_full (NULL, NULL, NULL, runtime_free), time (NULL) };
  return files;
}

void
ember_jit_files_free (EmberJitFiles *files)
{
  g_hash_table_unref (files->runtimes);
  g_free (files);
}

int
ember_open_foreign_root (gint32 pid)
{
  g_autofree char *namespace = g_strdup_printf ("/proc/%d/ns/mnt", pid);
  g_autofree char *root = g_strdup_printf ("/proc/%d/root", pid);
  g_autofree char *theirs = g_file_read_link (namespace, NULL);
  g_autofree char *ours = g_file_read_link ("/proc/self/ns/mnt", NULL);

  return theirs == NULL || g_strcmp0 (theirs, ours) == 0
             ? -1
             : ember_keep_if_spare (open (root, O_PATH | O_DIRECTORY | O_CLOEXEC));
}

static Runtime *
runtime_new (const EmberJitFiles *files, gint32 pid)
{
  Runtime *runtime = g_new (Runtime, 1);
  gint64 own_pid = ember_read_status (pid, "NSpid", TRUE);
  EmberRunningProcess process;
  struct timespec uptime;

  *runtime = (Runtime){ own_pid > 0 ? (gint32) own_pid : pid,
                        geteuid (),
                        files->started_s,
                        ember_open_foreign_root (pid),
                        -1,
                        EMBER_NONE,
                        FALSE };
  if (ember_read_process (pid, &process) && clock_gettime (CLOCK_BOOTTIME, &uptime) == 0) {
    runtime->uid = process.uid;
    runtime->started_s = time (NULL) - uptime.tv_sec + (gint64) process.start_ns / EMBER_NS_PER_S;
  }
  return runtime;
}

/* Anyone can write to /tmp, and a process that had the pid before may have left its file there. */
static int
open_own_file (const Runtime *runtime, const char *path)
{
  ember_autofd int place = openat (runtime->root >= 0 ? runtime->root : AT_FDCWD,
                                   path + (runtime->root >= 0), O_PATH | O_NOFOLLOW | O_CLOEXEC);
  struct stat status;

  if (place < 0 || fstat (place, &status) != 0 || !S_ISREG (status.st_mode) ||
      (status.st_uid != runtime->uid && status.st_uid != 0) ||
      status.st_mtime < runtime->started_s - CLOCK_SLACK_S)
    return -1;

  g_autofree char *name = g_strdup_printf ("/proc/self/fd/%d", place);
  return ember_keep_if_spare (open (name, O_RDONLY | O_CLOEXEC));
}

static void
hand_over (const EmberJitFiles *files, Runtime *runtime)
{
  if (runtime->module == EMBER_NONE)
    return;

  ember_held_push (files->held,
                   (EmberHeld){ EMBER_HELD_JIT_FILE, runtime->module, NULL, runtime->jitdump });
  runtime->jitdump = -1;
  if (!runtime->has_map) {
    g_autofree char *path = g_strdup_printf ("/tmp/perf-%d.map", runtime->own_pid);
    int fd = open_own_file (runtime, path);
    runtime->has_map = fd >= 0;
    ember_held_push (files->held, (EmberHeld){ EMBER_HELD_JIT_FILE, runtime->module, NULL, fd });
  }
}

void
ember_jit_files_note (EmberJitFiles *files, gint32 pid, EmberProcessId process,
                      EmberModuleId module, const char *jitdump)
{
  Runtime *runtime = g_hash_table_lookup (files->runtimes, GUINT_TO_POINTER (process));

  if (runtime == NULL) {
    runtime = runtime_new (files, pid);
    g_hash_table_insert (files->runtimes, GUINT_TO_POINTER (process), runtime);
  }
  runtime->module = module;
  if (jitdump != NULL && jitdump[0] == '/' && runtime->jitdump < 0)
    runtime->jitdump = open_own_file (runtime, jitdump);
  hand_over (files, runtime);
}

void
ember_jit_files_end (EmberJitFiles *files, EmberProcessId process)
{
  Runtime *runtime = g_hash_table_lookup (files->runtimes, GUINT_TO_POINTER (process));

  if (runtime != NULL)
    hand_over (files, runtime);
  g_hash_table_remove (files->runtimes, GUINT_TO_POINTER (process));
}

void
ember_jit_files_look_again (EmberJitFiles *files)
{
  GHashTableIter iter;
  gpointer runtime;

  g_hash_table_iter_init (&iter, files->runtimes);
  while (g_hash_table_iter_next (&iter, NULL, &runtime))
    hand_over (files, runtime);
}
