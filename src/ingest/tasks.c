#include "ingest/tasks.h"

#include <string.h>

/* A thread runs on in the kernel, and is sampled, after its exit record. */
#define AFTERLIFE_NS ((gint64) 5 * 1000 * 1000 * 1000)

struct _EmberTasks {
  EmberProfile *profile;
  EmberImages *images;
  const EmberIngestHost *host;
  gpointer data;
  EmberIngest *ingest;
  GPtrArray *groups;  /* by EmberProcessId */
  GPtrArray *threads; /* by EmberThreadId */
  GHashTable *by_pid;
  GHashTable *by_tid;
  GQueue ended; /* groups that still have their mappings, oldest first */
  guint epoch;
};

static void
group_free (gpointer data)
{
  EmberTaskGroup *group = data;

  g_array_unref (group->space);
  g_ptr_array_unref (group->threads);
  g_free (group);
}

EmberTasks *
ember_tasks_new (EmberProfile *profile, EmberImages *images, const EmberIngestHost *host,
                 gpointer data, EmberIngest *ingest)
{
  EmberTasks *tasks = g_new (EmberTasks, 1);

  *tasks = (EmberTasks){
    .profile = profile,
    .images = images,
    .host = host,
    .data = data,
    .ingest = ingest,
    .groups = g_ptr_array_new_with_free_func (group_free),
    .threads = g_ptr_array_new_with_free_func (g_free),
    .by_pid = g_hash_table_new (NULL, NULL),
    .by_tid = g_hash_table_new (NULL, NULL),
  };
  return tasks;
}

void
ember_tasks_free (EmberTasks *tasks)
{
  g_queue_clear (&tasks->ended);
  g_hash_table_unref (tasks->by_pid);
  g_hash_table_unref (tasks->by_tid);
  g_ptr_array_unref (tasks->threads);
  g_ptr_array_unref (tasks->groups);
  g_free (tasks);
}

static EmberProcess *
process_of (const EmberTasks *tasks, const EmberTaskGroup *group)
{
  return &tasks->profile->processes[group->id];
}

static EmberThread *
thread_of (const EmberTasks *tasks, const EmberTask *task)
{
  return &tasks->profile->threads[task->id];
}

static EmberTaskGroup *
find_group (const EmberTasks *tasks, gint32 pid)
{
  return g_hash_table_lookup (tasks->by_pid, GINT_TO_POINTER (pid));
}

static EmberTask *
find_task (const EmberTasks *tasks, const EmberTaskGroup *group, gint32 tid)
{
  EmberTask *task = g_hash_table_lookup (tasks->by_tid, GINT_TO_POINTER (tid));

  return task != NULL && task->group == group ? task : NULL;
}

static void
tell_of_jit (EmberTasks *tasks, EmberTaskGroup *group, const char *jitdump)
{
  group->has_jit = TRUE;
  if (tasks->host->saw_jit != NULL)
    tasks->host->saw_jit (tasks->data, group->pid, group->id, group->jit_module, jitdump);
}

void
ember_tasks_exit (EmberTasks *tasks, EmberTask *task, gint64 time_ns)
{
  EmberTaskGroup *group = task->group;
  EmberThread *thread = thread_of (tasks, task);

  if (!g_ptr_array_remove_fast (group->threads, task))
    return;
  thread->end_ns = MAX (time_ns, thread->start_ns);

  /* Not when its leader exits, but with its last thread. */
  if (group->threads->len == 0) {
    process_of (tasks, group)->end_ns = MAX (time_ns, process_of (tasks, group)->start_ns);
    g_queue_push_tail (&tasks->ended, group);
    if (group->has_jit)
      tell_of_jit (tasks, group, NULL);
  }
}

/* Ends whatever had the pid before. */
static EmberTaskGroup *
start_group (EmberTasks *tasks, const EmberProcess *process)
{
  const EmberTaskGroup *before = find_group (tasks, process->pid);
  EmberTaskGroup *group = g_new0 (EmberTaskGroup, 1);

  while (before != NULL && before->threads->len > 0)
    ember_tasks_exit (tasks, before->threads->pdata[0], process->start_ns);

  group->id = ember_profile_add_process (tasks->profile, process);
  group->pid = process->pid;
  group->space = ember_address_space_new ();
  group->threads = g_ptr_array_new ();
  group->jit_module = EMBER_NONE;
  group->epoch = tasks->epoch;
  g_ptr_array_add (tasks->groups, group);
  g_hash_table_insert (tasks->by_pid, GINT_TO_POINTER (group->pid), group);
  return group;
}

static EmberTaskGroup *
start_program (EmberTasks *tasks, gint32 pid, const char *name, gint64 time_ns)
{
  const EmberIngestHost *host = tasks->host;
  g_autofree char *command_line =
      host->read_command_line != NULL ? host->read_command_line (tasks->data, pid, name) : NULL;

  return start_group (tasks,
                      &(EmberProcess){ pid, name, command_line, time_ns, EMBER_STILL_RUNNING });
}

static EmberTask *
start_task (EmberTasks *tasks, EmberTaskGroup *group, gint32 tid, const char *name, gint64 time_ns)
{
  EmberTask *before = g_hash_table_lookup (tasks->by_tid, GINT_TO_POINTER (tid));
  EmberThread thread = { tid, group->id, name, time_ns, EMBER_STILL_RUNNING };
  EmberTask *task = g_new (EmberTask, 1);

  *task = (EmberTask){ ember_profile_add_thread (tasks->profile, &thread), tid, group };
  g_ptr_array_add (tasks->threads, task);
  g_ptr_array_add (group->threads, task);
  g_hash_table_insert (tasks->by_tid, GINT_TO_POINTER (tid), task);
  process_of (tasks, group)->end_ns = EMBER_STILL_RUNNING;
  if (before != NULL)
    ember_tasks_exit (tasks, before, time_ns);
  return task;
}

static EmberTaskGroup *
get_group (EmberTasks *tasks, gint32 pid)
{
  EmberTaskGroup *group = find_group (tasks, pid);

  if (group != NULL && group->epoch == tasks->epoch)
    return group;
  if (group != NULL)
    group->epoch = tasks->epoch;
  if (pid > 0 && tasks->host->describe_process != NULL)
    tasks->host->describe_process (tasks->data, tasks->ingest, pid);

  group = find_group (tasks, pid);
  if (group != NULL)
    return group;
  return start_group (tasks, &(EmberProcess){ pid, pid == 0 ? "[other namespace]" : "[unknown]",
                                              NULL, 0, EMBER_STILL_RUNNING });
}

EmberTask *
ember_tasks_get (EmberTasks *tasks, gint32 pid, gint32 tid)
{
  EmberTaskGroup *group = get_group (tasks, pid);
  EmberTask *task = find_task (tasks, group, tid);
  const EmberProcess *process = process_of (tasks, group);

  return task != NULL ? task : start_task (tasks, group, tid, process->name, process->start_ns);
}

void
ember_tasks_fork (EmberTasks *tasks, const EmberPerfRecord *record, gint64 time_ns)
{
  if (record->task.pid <= 0)
    return;

  const EmberTask *parent =
      ember_tasks_get (tasks, record->task.parent_pid, record->task.parent_tid);
  const char *name = thread_of (tasks, parent)->name;
  EmberTaskGroup *group;

  if (record->task.pid == record->task.tid) {
    EmberProcess process = *process_of (tasks, parent->group);
    process.pid = record->task.pid;
    process.start_ns = time_ns;
    group = start_group (tasks, &process);
    group->is_copy = TRUE;
    g_array_append_vals (group->space, parent->group->space->data, parent->group->space->len);
  } else {
    group = get_group (tasks, record->task.pid);
  }

  /* A description of its process may have come first. */
  const EmberTask *known = find_task (tasks, group, record->task.tid);
  if (known != NULL && thread_of (tasks, known)->end_ns == EMBER_STILL_RUNNING)
    thread_of (tasks, known)->start_ns = time_ns;
  else
    start_task (tasks, group, record->task.tid, name, time_ns);
}

void
ember_tasks_rename (EmberTasks *tasks, const EmberPerfRecord *record)
{
  if (record->task.pid <= 0)
    return;

  const EmberTask *task = ember_tasks_get (tasks, record->task.pid, record->task.tid);
  const char *name = ember_profile_intern (tasks->profile, record->task.name);

  thread_of (tasks, task)->name = name;
  /* A program keeps its name when its main thread is renamed, but a forked worker has no other. */
  if (task->group->is_copy && task->tid == task->group->pid)
    process_of (tasks, task->group)->name = name;
}

EmberTask *
ember_tasks_exec (EmberTasks *tasks, const EmberPerfRecord *record, gint64 time_ns)
{
  EmberTaskGroup *group = start_program (tasks, record->task.pid, record->task.name, time_ns);

  group->in_exec = TRUE;
  return start_task (tasks, group, record->task.tid, record->task.name, time_ns);
}

/* Runtimes map their jitdump file as code, just to tell profilers of it. */
static gboolean
is_jitdump (const char *path)
{
  const char *name = strrchr (path, '/');

  return name != NULL && g_str_has_prefix (name, "/jit-") && g_str_has_suffix (name, ".dump");
}

void
ember_tasks_map (EmberTasks *tasks, gint32 pid, const EmberPerfMap *map)
{
  if (pid <= 0)
    return;

  EmberTaskGroup *group = get_group (tasks, pid);
  EmberMapping mapping = { .range = { map->start, map->end, map->file_offset } };

  if (is_jitdump (map->path)) {
    tell_of_jit (tasks, group, map->path);
    return;
  }
  if (!ember_images_is_anonymous (map->path))
    mapping.image = ember_images_get (tasks->images, pid, map);
  /* A memfd holds either a whole program or the output of a JIT. */
  if (mapping.image != NULL && mapping.image->binary == NULL && mapping.image->build_id == NULL &&
      g_str_has_prefix (map->path, "/memfd:"))
    mapping.image = NULL;

  mapping.range.anonymous = mapping.image == NULL;
  mapping.range.table = mapping.image != NULL ? mapping.image->table : NULL;
  ember_address_space_add (group->space, &mapping);
  if (mapping.image == NULL && !group->has_jit)
    tell_of_jit (tasks, group, NULL);
}

void
ember_tasks_describe_process (EmberTasks *tasks, gint32 pid, const char *name)
{
  const EmberTaskGroup *group = find_group (tasks, pid);

  if (group == NULL) {
    start_program (tasks, pid, name, 0);
  } else if (group->is_copy && !g_str_equal (process_of (tasks, group)->name, name)) {
    /* Its exec was among the lost records. */
    start_program (tasks, pid, name, process_of (tasks, group)->start_ns);
  }
}

void
ember_tasks_describe_thread (EmberTasks *tasks, gint32 pid, gint32 tid, const char *name)
{
  thread_of (tasks, ember_tasks_get (tasks, pid, tid))->name =
      ember_profile_intern (tasks->profile, name);
}

void
ember_tasks_distrust (EmberTasks *tasks)
{
  tasks->epoch++;
}

void
ember_tasks_sweep (EmberTasks *tasks, gint64 time_ns)
{
  for (EmberTaskGroup *group; (group = g_queue_peek_head (&tasks->ended)) != NULL;
       g_queue_pop_head (&tasks->ended)) {
    if (group->threads->len > 0)
      continue;
    if (process_of (tasks, group)->end_ns > time_ns - AFTERLIFE_NS)
      break;
    g_array_unref (group->space);
    group->space = ember_address_space_new ();
  }
}

EmberModuleId
ember_tasks_get_jit_module (EmberTasks *tasks, EmberTaskGroup *group)
{
  if (group->jit_module == EMBER_NONE) {
    EmberModule module = { .kind = EMBER_MODULE_JIT, .path = "[jit]", .pid = group->pid };
    group->jit_module = ember_profile_add_module (tasks->profile, &module);
    tell_of_jit (tasks, group, NULL);
  }
  return group->jit_module;
}
