#include "record/machine.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>

#include "record/held.h"
#include "record/system.h"

/* Takes @fd. A file's device is not compared: on btrfs and overlayfs stat() gives another. */
static EmberBinary *
accept_if_mapped (EmberMachine *machine, int fd, const EmberPerfMap *map)
{
  struct stat status;

  if (fd < 0)
    return NULL;
  if (ember_keep_if_spare (fd) < 0) {
    machine->ran_out_of_files = TRUE;
    return NULL;
  }

  gboolean same_inode = fstat (fd, &status) == 0 && status.st_ino == map->inode;
  g_autoptr (EmberBinary) binary = ember_binary_new_from_fd (fd, map->path, NULL);
  if (binary == NULL ||
      (map->build_id[0] != '\0' ? g_strcmp0 (ember_binary_get_build_id (binary), map->build_id) != 0
                                : !same_inode))
    return NULL;
  return g_steal_pointer (&binary);
}

static int
open_regular (const char *path)
{
  return g_file_test (path, G_FILE_TEST_IS_REGULAR)
             ? open (path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY)
             : -1;
}

static EmberBinary *
open_binary (gpointer data, gint32 pid, const EmberPerfMap *map)
{
  EmberMachine *machine = data;

  if (g_str_equal (map->path, "[vdso]"))
    return map->end > G_MAXUINT32
               ? ember_binary_new_vdso (NULL)
               : ember_binary_new_vdso_of_process (pid, map->start, map->end - map->start, NULL);
  if (map->path[0] != '/')
    return NULL;

  /* In its namespace; in ours, should it have ended; and by its links, should the file be deleted.
   */
  g_autofree char *in_its_root = g_strdup_printf ("/proc/%d/root%s", pid, map->path);
  g_autofree char *program = g_strdup_printf ("/proc/%d/exe", pid);
  const char *const paths[] = { in_its_root, map->path, program };
  for (gsize i = 0; i < G_N_ELEMENTS (paths); i++) {
    EmberBinary *binary = accept_if_mapped (machine, open_regular (paths[i]), map);
    if (binary != NULL)
      return binary;
  }
  return accept_if_mapped (
      machine,
      ember_access_open (
          machine->access,
          (EmberRequest){ .op = EMBER_OP_OPEN_CODE, .pid = pid, .address = map->start }),
      map);
}

/* "start-end r-xp offset major:minor inode   path" */
static gboolean
parse_code_map (char *line, EmberPerfMap *map)
{
  map->start = g_ascii_strtoull (line, &line, 16);
  if (*line != '-')
    return FALSE;
  map->end = g_ascii_strtoull (line + 1, &line, 16);
  if (strlen (line) < strlen (" r-xp ") || line[3] != 'x')
    return FALSE;
  map->file_offset = g_ascii_strtoull (line + strlen (" r-xp "), &line, 16);

  guint major = (guint) g_ascii_strtoull (line, &line, 16);
  if (*line != ':')
    return FALSE;
  map->device = makedev (major, (guint) g_ascii_strtoull (line + 1, &line, 16));
  map->inode = g_ascii_strtoull (line, &line, 10);
  line[strcspn (line, "\n")] = '\0';
  map->path = line + strspn (line, " ");
  return TRUE;
}

/* Returns whether @tid had any mappings: a leader that has exited has none, though its process has.
 */
static gboolean
describe_maps (const EmberMachine *machine, EmberIngest *ingest, gint32 pid, gint32 tid)
{
  g_autofree char *path = g_strdup_printf ("/proc/%d/maps", tid);
  int fd = open (path, O_RDONLY | O_CLOEXEC);

  if (fd < 0 && errno == EACCES)
    fd =
        ember_access_open (machine->access, (EmberRequest){ .op = EMBER_OP_OPEN_MAPS, .pid = tid });

  FILE *file = fd >= 0 ? fdopen (fd, "r") : NULL;
  if (file == NULL) {
    ember_close (&fd);
    return FALSE;
  }

  g_autofree char *line = NULL;
  size_t capacity = 0;
  guint64 now_ns = ember_now_ns ();
  gboolean any = FALSE;
  for (; getline (&line, &capacity, file) > 0; any = TRUE) {
    EmberPerfMap map = { 0 };
    if (parse_code_map (line, &map))
      ember_ingest_describe_map (ingest, pid, &map, now_ns);
  }
  fclose (file);
  return any;
}

static void
describe_thread (EmberIngest *ingest, gint32 pid, gint32 tid, const char *name)
{
  g_autofree char *path = g_strdup_printf ("task/%d/stat", tid);
  g_autofree char *status =
      ember_ingest_wants_states (ingest) ? ember_read_proc (pid, path, NULL) : NULL;
  const char *name_end = status != NULL ? strrchr (status, ')') : NULL;

  ember_ingest_describe_thread (ingest, pid, tid, name);
  /* A zombie waits for nothing. */
  if (name_end != NULL && name_end[1] == ' ' && strchr ("ZX", name_end[2]) == NULL)
    ember_ingest_describe_state (ingest, pid, tid, name_end[2] != 'R');
}

static void
describe_process (gpointer data, EmberIngest *ingest, gint32 pid)
{
  g_autofree char *folder = g_strdup_printf ("/proc/%d/task", pid);
  g_autofree char *name = ember_read_comm (pid, pid);
  g_autoptr (GArray) tids = ember_list_ids (folder);
  gboolean has_maps = FALSE;

  if (name == NULL)
    return;
  ember_ingest_describe_process (ingest, pid, name);
  for (guint i = 0; i < tids->len; i++) {
    gint32 tid = g_array_index (tids, gint32, i);
    g_autofree char *thread_name = ember_read_comm (pid, tid);

    if (thread_name != NULL)
      describe_thread (ingest, pid, tid, thread_name);
    has_maps = has_maps || describe_maps (data, ingest, pid, tid);
  }
}

static char *
read_command_line (gpointer data, gint32 pid, const char *name)
{
  g_autofree char *command_line = ember_read_command_line (pid);
  g_autofree char *name_now = command_line != NULL ? ember_read_comm (pid, pid) : NULL;

  return g_strcmp0 (name, name_now) == 0 ? g_steal_pointer (&command_line) : NULL;
}

static char *
read_name (gpointer data, gint32 pid)
{
  return ember_read_comm (pid, pid);
}

static void
saw_jit (gpointer data, gint32 pid, EmberProcessId process, EmberModuleId module,
         const char *jitdump)
{
  ember_jit_files_note (((EmberMachine *) data)->jit_files, pid, process, module, jitdump);
}

static void
end_jit (gpointer data, EmberProcessId process)
{
  ember_jit_files_end (((EmberMachine *) data)->jit_files, process);
}

static void
saw_module (gpointer data, gint32 pid, EmberModuleId module, EmberBinary *binary)
{
  const EmberMachine *machine = data;

  if (binary != NULL)
    ember_held_push (machine->held,
                     (EmberHeld){ EMBER_HELD_BINARY, module, ember_binary_ref (binary), -1 });
  ember_held_push (machine->held,
                   (EmberHeld){ EMBER_HELD_ROOT, module, NULL, ember_open_foreign_root (pid) });
}

const EmberIngestHost ember_machine_host = {
  .open_binary = open_binary,
  .describe_process = describe_process,
  .read_command_line = read_command_line,
  .read_name = read_name,
  .saw_jit = saw_jit,
  .end_jit = end_jit,
  .saw_module = saw_module,
};
