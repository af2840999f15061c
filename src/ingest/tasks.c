#include "ingest/tasks.h"

#include <string.h>

#include "profile/afterlife.h"

/* A mapping that was read from the machine, ahead of the records. */
typedef struct {
  gint64 time_ns;
  EmberProcessId process;
  EmberMapping mapping;
} Described;

struct _EmberTasks {
  EmberProfile *profile;
  const EmberIngestOptions *options;
  EmberImages *images;
  const EmberIngestHost *host;
  gpointer data;
  EmberIngest *ingest;
  GHashTable *groups; /* by EmberProcessId */
  GHashTable *by_pid;
  GHashTable *by_tid;
  GPtrArray *exited;         /* the tasks that no group lists, oldest first */
  guint n_swept;             /* of those */
  GQueue described;          /* oldest first */
  GHashTable *command_lines; /* of execs that are still to come */
  guint epoch;
  gint64 distrusted_ns; /* when that began */
};

static void
group_free (gpointer data)
{
  EmberTaskGroup *group = data;

  g_array_unref (group->space);
  g_ptr_array_set_free_func (group->threads, g_free);
  g_ptr_array_unref (group->threads);
  g_free (group);
}

EmberTasks *
ember_tasks_new (EmberProfile *profile, const EmberIngestOptions *options, EmberImages *images,
                 const EmberIngestHost *host, gpointer data, EmberIngest *ingest)
{
  EmberTasks *tasks = g_new (EmberTasks, 1);

  *tasks = (EmberTasks){
    .profile = profile,
    .options = options,
    .images = images,
    .host = host,
    .data = data,
    .ingest = ingest,
    .groups = g_hash_table_new_full (NULL, NULL, NULL, group_free),
    .exited = g_ptr_array_new (),
    .by_pid = g_hash_table_new (NULL, NULL),
    .by_tid = g_hash_table_new (NULL, NULL),
    .command_lines = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free),
  };
  return tasks;
}

void
ember_tasks_free (EmberTasks *tasks)
{
  g_queue_clear_full (&tasks->described, g_free);
  g_hash_table_unref (tasks->command_lines);
  g_hash_table_unref (tasks->by_pid);
  g_hash_table_unref (tasks->by_tid);
  g_ptr_array_set_free_func (tasks->exited, g_free);
  g_ptr_array_unref (tasks->exited);
  g_hash_table_unref (tasks->groups);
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

static EmberTaskGroup *
group_of (const EmberTasks *tasks, EmberProcessId process)
{
  return g_hash_table_lookup (tasks->groups, GUINT_TO_POINTER (process));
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
  g_ptr_array_add (tasks->exited, task);

  /* Not when its leader exits, but with its last thread. */
  if (group->threads->len == 0) {
    process_of (tasks, group)->end_ns = MAX (time_ns, process_of (tasks, group)->start_ns);
    if (group->has_jit && tasks->host->end_jit != NULL)
      tasks->host->end_jit (tasks->data, group->id);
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
  group->last_thread = EMBER_NONE;
  g_hash_table_insert (tasks->groups, GUINT_TO_POINTER (group->id), group);
  g_hash_table_insert (tasks->by_pid, GINT_TO_POINTER (group->pid), group);
  return group;
}

static char *
read_command_line (const EmberTasks *tasks, gint32 pid, const char *name)
{
  const EmberIngestHost *host = tasks->host;

  return host->read_command_line != NULL ? host->read_command_line (tasks->data, pid, name) : NULL;
}

static EmberTask *
start_task (EmberTasks *tasks, EmberTaskGroup *group, gint32 tid, const char *name, gint64 time_ns)
{
  EmberTask *before = g_hash_table_lookup (tasks->by_tid, GINT_TO_POINTER (tid));
  EmberThread thread = { tid, group->id, name, time_ns, EMBER_STILL_RUNNING };
  EmberTask *task = g_new (EmberTask, 1);

  *task = (EmberTask){ ember_profile_add_thread (tasks->profile, &thread), tid, group };
  group->n_tasks++;
  group->last_thread = task->id;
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

  /* Other recorders also sample idle CPUs. */
  const char *zero = tasks->options->is_import ? "swapper" : "[other namespace]";
  return start_group (
      tasks, &(EmberProcess){ pid, pid == 0 ? zero : "[unknown]", NULL, 0, EMBER_STILL_RUNNING });
}

EmberTask *
ember_tasks_get (EmberTasks *tasks, gint32 pid, gint32 tid)
{
  EmberTaskGroup *group = get_group (tasks, pid);
  EmberTask *task = find_task (tasks, group, tid);
  const EmberProcess *process = process_of (tasks, group);

  return task != NULL ? task : start_task (tasks, group, tid, process->name, process->start_ns);
}

EmberProcessId
ember_tasks_find_process (const EmberTasks *tasks, gint32 pid)
{
  const EmberTaskGroup *group = find_group (tasks, pid);

  return group != NULL ? group->id : EMBER_NONE;
}

EmberThreadId
ember_tasks_find_thread (EmberTasks *tasks, EmberProcessId process, gint32 tid)
{
  EmberTaskGroup *group = group_of (tasks, process);
  const EmberTask *task = find_task (tasks, group, tid);

  if (task == NULL)
    task = find_task (tasks, group, group->pid);
  if (task == NULL && group->threads->len > 0)
    task = group->threads->pdata[0];
  if (task == NULL && group->last_thread != EMBER_NONE)
    return group->last_thread;
  if (task == NULL)
    task = start_task (tasks, group, group->pid, process_of (tasks, group)->name,
                       process_of (tasks, group)->start_ns);
  return task->id;
}

EmberTaskGroup *
ember_tasks_get_group (EmberTasks *tasks, EmberProcessId process)
{
  EmberTaskGroup *group = group_of (tasks, process);

  /* Its mappings may have been among lost records. */
  if (group == find_group (tasks, group->pid))
    get_group (tasks, group->pid);
  return group;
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
  if ((task->group->is_copy || tasks->options->lacks_exec_marks) && task->tid == task->group->pid)
    process_of (tasks, task->group)->name = name;
}

static char *
make_exec_key (const EmberPerfRecord *record)
{
  return g_strdup_printf ("%d %" G_GUINT64_FORMAT, record->task.pid, record->time_ns);
}

void
ember_tasks_foresee_exec (EmberTasks *tasks, const EmberPerfRecord *record)
{
  char *command_line = read_command_line (tasks, record->task.pid, record->task.name);

  if (command_line != NULL)
    g_hash_table_insert (tasks->command_lines, make_exec_key (record), command_line);
}

EmberTask *
ember_tasks_exec (EmberTasks *tasks, const EmberPerfRecord *record, gint64 time_ns)
{
  gint32 pid = record->task.pid;
  g_autofree char *key = make_exec_key (record);
  const char *foreseen = g_hash_table_lookup (tasks->command_lines, key);
  g_autofree char *command_line =
      foreseen != NULL ? g_strdup (foreseen) : read_command_line (tasks, pid, record->task.name);
  const char *name = ember_profile_intern (tasks->profile, record->task.name);
  EmberTaskGroup *group = find_group (tasks, pid);
  EmberTask *task = find_task (tasks, group, pid);

  g_hash_table_remove (tasks->command_lines, key);
  /* A fork that did nothing but exec is no process of its own to people. */
  if (task != NULL && group->is_copy && (!group->is_sampled || group->is_launcher) &&
      group->threads->len == 1 && group->threads->pdata[0] == task) {
    thread_of (tasks, task)->name = process_of (tasks, group)->name = name;
    process_of (tasks, group)->command_line = ember_profile_intern (tasks->profile, command_line);
    group->is_copy = group->is_launcher = FALSE;
    g_array_set_size (group->space, 0);
  } else {
    group = start_group (tasks,
                         &(EmberProcess){ pid, name, command_line, time_ns, EMBER_STILL_RUNNING });
    task = start_task (tasks, group, record->task.tid, name, time_ns);
  }
  group->in_exec = TRUE;
  return task;
}

/* Runtimes map their jitdump file as code, just to tell profilers of it. */
static gboolean
is_jitdump (const char *path)
{
  const char *name = strrchr (path, '/');

  return name != NULL && g_str_has_prefix (name, "/jit-") && g_str_has_suffix (name, ".dump");
}

/* FALSE for what is no code. */
static gboolean
make_mapping (EmberTasks *tasks, EmberTaskGroup *group, const EmberPerfMap *map,
              EmberMapping *mapping)
{
  EmberImage *image = NULL;

  if (is_jitdump (map->path)) {
    tell_of_jit (tasks, group, map->path);
    return FALSE;
  }
  if (!ember_images_is_anonymous (map->path))
    image = ember_images_get (tasks->images, group->pid, map);
  /* A memfd holds either a whole program or the output of a JIT. */
  if (image != NULL && image->binary == NULL && image->build_id == NULL &&
      g_str_has_prefix (map->path, "/memfd:"))
    image = NULL;
  if (image == NULL && !group->has_jit)
    tell_of_jit (tasks, group, NULL);

  *mapping = (EmberMapping){
    .range = { map->start, map->end, map->file_offset, image != NULL ? image->table : NULL,
               image == NULL },
    .image = image,
  };
  return TRUE;
}

void
ember_tasks_map (EmberTasks *tasks, gint32 pid, const EmberPerfMap *map)
{
  EmberTaskGroup *group = pid > 0 ? get_group (tasks, pid) : NULL;
  EmberMapping mapping;

  if (group != NULL && make_mapping (tasks, group, map, &mapping))
    ember_address_space_add (group->space, &mapping);
}

void
ember_tasks_describe_map (EmberTasks *tasks, gint32 pid, const EmberPerfMap *map, gint64 time_ns)
{
  EmberTaskGroup *group = get_group (tasks, pid);
  Described described = { time_ns, group->id, { .image = NULL } };

  if (!make_mapping (tasks, group, map, &described.mapping))
    return;

  /* The change may have been among the lost records, or be among those still to come. */
  EmberMapping meanwhile = described.mapping;
  meanwhile.in_doubt = ember_address_space_contradicts (group->space, &meanwhile);
  ember_address_space_add (group->space, &meanwhile);
  if (meanwhile.in_doubt)
    g_queue_push_tail (&tasks->described, g_memdup2 (&described, sizeof described));
}

void
ember_tasks_catch_up (EmberTasks *tasks, gint64 time_ns)
{
  while (tasks->described.head != NULL &&
         ((Described *) tasks->described.head->data)->time_ns <= time_ns) {
    g_autofree Described *described = g_queue_pop_head (&tasks->described);
    const EmberTaskGroup *group = group_of (tasks, described->process);

    if (group != NULL)
      ember_address_space_add (group->space, &described->mapping);
  }
}

static gboolean
is_exec_foreseen (const EmberTasks *tasks, gint32 pid)
{
  g_autofree char *prefix = g_strdup_printf ("%d ", pid);
  GHashTableIter iter;

  g_hash_table_iter_init (&iter, tasks->command_lines);
  for (gpointer key; g_hash_table_iter_next (&iter, &key, NULL);)
    if (g_str_has_prefix (key, prefix))
      return TRUE;
  return FALSE;
}

/* Whether an exec was among lost records. A program that only renames itself keeps its command
 * line, which a copy does not have of its own. */
static gboolean
has_become_another (const EmberTasks *tasks, const EmberTaskGroup *group, const char *name)
{
  const EmberProcess *process = process_of (tasks, group);
  const EmberTask *leader = find_task (tasks, group, group->pid);

  if (g_str_equal (process->name, name))
    return FALSE;
  if (group->is_copy)
    return TRUE;
  if ((leader != NULL && g_str_equal (thread_of (tasks, leader)->name, name)) ||
      is_exec_foreseen (tasks, group->pid))
    return FALSE;

  g_autofree char *command_line = read_command_line (tasks, group->pid, name);
  return command_line != NULL && g_strcmp0 (command_line, process->command_line) != 0;
}

void
ember_tasks_describe_process (EmberTasks *tasks, gint32 pid, const char *name)
{
  const EmberTaskGroup *group = find_group (tasks, pid);

  if (group == NULL || has_become_another (tasks, group, name)) {
    g_autofree char *command_line = read_command_line (tasks, pid, name);
    gint64 start_ns = group != NULL ? process_of (tasks, group)->start_ns : 0;

    if (group != NULL && !group->is_copy)
      start_ns = MAX (start_ns, tasks->distrusted_ns);
    start_group (tasks, &(EmberProcess){ pid, name, command_line, start_ns, EMBER_STILL_RUNNING });
  }
}

void
ember_tasks_describe_launcher (EmberTasks *tasks, gint32 pid, const char *name)
{
  ember_tasks_describe_process (tasks, pid, name);

  EmberTaskGroup *group = ember_tasks_get (tasks, pid, pid)->group;
  group->is_copy = group->is_launcher = TRUE;
}

void
ember_tasks_describe_thread (EmberTasks *tasks, gint32 pid, gint32 tid, const char *name)
{
  thread_of (tasks, ember_tasks_get (tasks, pid, tid))->name =
      ember_profile_intern (tasks->profile, name);
}

void
ember_tasks_distrust (EmberTasks *tasks, gint64 time_ns)
{
  tasks->distrusted_ns = time_ns;
  tasks->epoch++;
}

void
ember_tasks_sweep (EmberTasks *tasks, gint64 time_ns)
{
  for (; tasks->n_swept < tasks->exited->len; tasks->n_swept++) {
    const EmberTask *task = tasks->exited->pdata[tasks->n_swept];
    EmberTaskGroup *group = task->group;

    if (!ember_is_long_gone (thread_of (tasks, task)->end_ns, time_ns))
      break;
    if (group->space->len > 0 && ember_is_long_gone (process_of (tasks, group)->end_ns, time_ns)) {
      g_array_unref (group->space);
      group->space = ember_address_space_new ();
    }
  }
}

/* The id may have passed to another. */
static void
unlist (GHashTable *table, gint32 id, gconstpointer holder)
{
  if (g_hash_table_lookup (table, GINT_TO_POINTER (id)) == holder)
    g_hash_table_remove (table, GINT_TO_POINTER (id));
}

static void
forget_task (EmberTasks *tasks, EmberTask *task)
{
  EmberTaskGroup *group = task->group;

  unlist (tasks->by_tid, task->tid, task);
  g_free (task);
  if (--group->n_tasks == 0) {
    unlist (tasks->by_pid, group->pid, group);
    g_hash_table_remove (tasks->groups, GUINT_TO_POINTER (group->id));
  }
}

void
ember_tasks_forget (EmberTasks *tasks, gint64 time_ns)
{
  guint n_kept = 0;

  for (guint i = 0; i < tasks->exited->len; i++) {
    EmberTask *task = tasks->exited->pdata[i];

    if (ember_is_long_gone (thread_of (tasks, task)->end_ns, time_ns))
      forget_task (tasks, task);
    else
      tasks->exited->pdata[n_kept++] = task;
  }
  g_ptr_array_set_size (tasks->exited, (gint) n_kept);
}

void
ember_tasks_touch_images (EmberTasks *tasks)
{
  GHashTableIter iter;
  gpointer group;

  g_hash_table_iter_init (&iter, tasks->groups);
  while (g_hash_table_iter_next (&iter, NULL, &group)) {
    const GArray *space = ((const EmberTaskGroup *) group)->space;

    for (guint i = 0; i < space->len; i++)
      ember_images_touch (g_array_index (space, EmberMapping, i).image);
  }
  for (const GList *link = tasks->described.head; link != NULL; link = link->next)
    ember_images_touch (((const Described *) link->data)->mapping.image);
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
