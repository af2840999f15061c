#include "import/sysprof/tasks.h"

#include <string.h>

/* So that no file makes a look-up slow. */
#define MAX_ANCESTORS 256
#define MAX_OVERLAPS 4096

typedef struct {
  gint64 time_ns;
  EmberSysprofType type;
  gint32 parent;            /* of a fork */
  const char *command_line; /* of a process */

  /* Set by sorting. */
  guint32 program; /* the place of the event with which this program began */
  guint32 birth;   /* of the last fork, or EMBER_NONE */
  gint64 end_ns;   /* of the program that begins here */
  EmberProcessId process;
} Event;

typedef struct {
  GArray *events; /* by time */
  GArray *maps;   /* by start */
  guint32 first_space;
  gboolean is_process; /* a thread has only its fork */
} Pid;

struct _EmberSysprofTasks {
  EmberProfile *profile;
  GHashTable *pids;
  GStringChunk *strings;
  EmberTaskIndex index;
  EmberPairIndex threads; /* (process, tid) */
};

static void
pid_free (gpointer data)
{
  Pid *pid = data;

  g_array_unref (pid->events);
  g_array_unref (pid->maps);
  g_free (pid);
}

EmberSysprofTasks *
ember_sysprof_tasks_new (EmberProfile *profile)
{
  EmberSysprofTasks *tasks = g_new0 (EmberSysprofTasks, 1);

  tasks->profile = profile;
  tasks->pids = g_hash_table_new_full (NULL, NULL, NULL, pid_free);
  tasks->strings = g_string_chunk_new (4096);
  return tasks;
}

void
ember_sysprof_tasks_free (EmberSysprofTasks *tasks)
{
  g_hash_table_unref (tasks->pids);
  g_string_chunk_free (tasks->strings);
  ember_task_index_clear (&tasks->index);
  ember_pair_index_clear (&tasks->threads);
  g_free (tasks);
}

static Pid *
find_pid (EmberSysprofTasks *tasks, gint32 number)
{
  return g_hash_table_lookup (tasks->pids, GINT_TO_POINTER (number));
}

static const char *
intern (EmberSysprofTasks *tasks, const char *text)
{
  return text != NULL ? g_string_chunk_insert_const (tasks->strings, text) : NULL;
}

void
ember_sysprof_tasks_note (EmberSysprofTasks *tasks, const EmberSysprofFrame *frame)
{
  gint32 number = frame->type == EMBER_SYSPROF_FORK ? frame->child_pid : frame->pid;
  Pid *pid = find_pid (tasks, number);
  Event event = { .time_ns = frame->time_ns,
                  .type = frame->type,
                  .parent = frame->pid,
                  .end_ns = EMBER_STILL_RUNNING,
                  .process = EMBER_NONE };

  if (pid == NULL) {
    pid = g_new0 (Pid, 1);
    pid->events = g_array_new (FALSE, FALSE, sizeof (Event));
    pid->maps = g_array_new (FALSE, FALSE, sizeof (EmberSysprofMap));
    g_hash_table_insert (tasks->pids, GINT_TO_POINTER (number), pid);
  }
  if (frame->type == EMBER_SYSPROF_PROCESS)
    event.command_line = intern (tasks, frame->command_line);
  g_array_append_val (pid->events, event);
  pid->is_process |= frame->type != EMBER_SYSPROF_FORK;

  if (frame->type == EMBER_SYSPROF_MAP) {
    EmberSysprofMap map = { frame->map.start,
                            frame->map.end,
                            frame->map.offset,
                            frame->map.inode,
                            frame->time_ns,
                            frame->pid,
                            intern (tasks, frame->map.path),
                            intern (tasks, frame->map.build_id),
                            0 };
    g_array_append_val (pid->maps, map);
  }
}

static int
compare_events (gconstpointer a, gconstpointer b)
{
  gint64 time_a = ((const Event *) a)->time_ns, time_b = ((const Event *) b)->time_ns;

  return (time_a > time_b) - (time_a < time_b);
}

static int
compare_maps (gconstpointer a, gconstpointer b)
{
  const EmberSysprofMap *map_a = a, *map_b = b;

  return (map_a->start > map_b->start) - (map_a->start < map_b->start);
}

/* The base name of the first word; but a kernel thread's name is no path, and may hold blanks. */
static char *
name_program (const char *command_line)
{
  g_autofree char *word = g_strndup (command_line, strcspn (command_line, " "));

  if (*word == '/' || *word == '.')
    return g_path_get_basename (word);
  return strlen (command_line) <= 15 && !strstr (command_line, " -") ? g_strdup (command_line)
                                                                     : g_steal_pointer (&word);
}

/* The kernel's name for a program is its first 15 bytes, and a command line may follow that. */
static gboolean
is_same_program (const char *a, const char *b)
{
  g_autofree char *name_a = name_program (a), *name_b = name_program (b);

  return strncmp (name_a, name_b, 15) == 0;
}

static void
find_programs (Pid *pid)
{
  Event *events = (Event *) pid->events->data;
  guint32 program = 0, birth = EMBER_NONE;

  for (guint32 i = 0; i < pid->events->len; i++) {
    Event *event = &events[i], *current = &events[program];
    gboolean begins = event->type == EMBER_SYSPROF_FORK;

    if (event->type == EMBER_SYSPROF_PROCESS && i > 0) {
      if (current->command_line == NULL && current->type != EMBER_SYSPROF_FORK)
        current->command_line = event->command_line;
      begins = current->command_line == NULL || current->end_ns != EMBER_STILL_RUNNING ||
               !is_same_program (current->command_line, event->command_line);
    }
    if ((begins && i > 0) || event->type == EMBER_SYSPROF_EXIT)
      current->end_ns = MIN (current->end_ns, event->time_ns);
    if (event->type == EMBER_SYSPROF_FORK)
      birth = i;
    event->program = program = begins ? i : program;
    event->birth = birth;
  }
}

void
ember_sysprof_tasks_sort (EmberSysprofTasks *tasks)
{
  GHashTableIter iter;
  guint32 n_spaces = 0;
  gpointer value;

  g_hash_table_iter_init (&iter, tasks->pids);
  while (g_hash_table_iter_next (&iter, NULL, &value)) {
    Pid *pid = value;
    guint64 reach = 0;

    g_array_sort (pid->events, compare_events);
    g_array_sort (pid->maps, compare_maps);
    find_programs (pid);
    for (guint i = 0; i < pid->maps->len; i++) {
      EmberSysprofMap *map = &g_array_index (pid->maps, EmberSysprofMap, i);
      map->reach = reach = MAX (reach, map->end);
    }
    pid->first_space = n_spaces;
    n_spaces += pid->events->len;
  }
}

/* The last event up to @time_ns, or else the first. */
static Event *
find_event (Pid *pid, gint64 time_ns)
{
  Event *events = (Event *) pid->events->data;
  guint low = 0, high = pid->events->len;

  while (high - low > 1) {
    guint middle = low + (high - low) / 2;
    *(events[middle].time_ns <= time_ns ? &low : &high) = middle;
  }
  return &events[low];
}

static Event *
find_program (Pid *pid, gint64 time_ns)
{
  return &g_array_index (pid->events, Event, find_event (pid, time_ns)->program);
}

/* Until it execs, a child runs its parent's program. */
static const char *
find_command_line (EmberSysprofTasks *tasks, const Event *program)
{
  for (guint n = 0; n < MAX_ANCESTORS && program->type == EMBER_SYSPROF_FORK; n++) {
    Pid *parent = find_pid (tasks, program->parent);

    if (parent == NULL)
      break;
    program = find_program (parent, program->time_ns);
  }
  return program->command_line;
}

EmberProcessId
ember_sysprof_tasks_get_process (EmberSysprofTasks *tasks, gint32 pid, gint64 time_ns)
{
  Pid *known = find_pid (tasks, pid);

  if (known == NULL)
    return ember_task_index_add_process (&tasks->index, tasks->profile, pid, "");

  Event *program = find_program (known, time_ns);
  if (program->process == EMBER_NONE) {
    const char *command_line = find_command_line (tasks, program);
    g_autofree char *name = name_program (command_line != NULL ? command_line : "");
    gboolean ran_before = program->program == 0 && program->type != EMBER_SYSPROF_FORK;

    program->process = ember_profile_add_process (
        tasks->profile, &(EmberProcess){ pid, name, command_line, ran_before ? 0 : program->time_ns,
                                         program->end_ns });
  }
  return program->process;
}

EmberThreadId
ember_sysprof_tasks_get_thread (EmberSysprofTasks *tasks, gint32 pid, gint32 tid, gint64 time_ns)
{
  EmberProfile *profile = tasks->profile;
  EmberProcessId id = ember_sysprof_tasks_get_process (tasks, pid, time_ns);
  const EmberProcess *process = &profile->processes[id];
  gint32 number = tid > 0 ? tid : pid;
  EmberThreadId thread =
      ember_pair_index_intern (&tasks->threads, id, (guint32) number, profile->n_threads);

  /* Sysprof notes no names of threads. */
  if (thread == profile->n_threads)
    ember_profile_add_thread (profile, &(EmberThread){ number, id,
                                                       *process->name ? process->name : "[unknown]",
                                                       process->start_ns, process->end_ns });
  return thread;
}

guint32
ember_sysprof_tasks_get_space (EmberSysprofTasks *tasks, gint32 pid, gint64 time_ns)
{
  Pid *known = find_pid (tasks, pid);

  /* Counted down from the top, these meet no others. */
  if (known == NULL)
    return ~ember_sysprof_tasks_get_process (tasks, pid, time_ns);
  return known->first_space +
         (guint32) (find_event (known, time_ns) - (Event *) known->events->data);
}

/* The latest from @since_ns up to @time_ns. @later gets the first one after that. */
static const EmberSysprofMap *
find_own_map (const Pid *pid, gint64 since_ns, gint64 time_ns, guint64 address,
              const EmberSysprofMap **later)
{
  const EmberSysprofMap *maps = (const EmberSysprofMap *) pid->maps->data, *best = NULL;
  guint low = 0, high = pid->maps->len;

  while (low < high) {
    guint middle = low + (high - low) / 2;
    if (maps[middle].start <= address)
      low = middle + 1;
    else
      high = middle;
  }
  for (guint i = low; i-- > 0 && maps[i].reach > address && low - i <= MAX_OVERLAPS;) {
    const EmberSysprofMap *map = &maps[i];

    if (map->end <= address || map->time_ns < since_ns)
      continue;
    if (map->time_ns <= time_ns && (best == NULL || map->time_ns > best->time_ns))
      best = map;
    if (map->time_ns > time_ns && (*later == NULL || map->time_ns < (*later)->time_ns))
      *later = map;
  }
  return best;
}

const EmberSysprofMap *
ember_sysprof_tasks_find_map (EmberSysprofTasks *tasks, gint32 pid, gint64 time_ns, guint64 address)
{
  const EmberSysprofMap *fallback = NULL;
  Pid *known = find_pid (tasks, pid);

  for (guint n = 0; n < MAX_ANCESTORS && known != NULL; n++) {
    guint32 place = find_event (known, time_ns)->birth;
    const Event *birth = place != EMBER_NONE ? &g_array_index (known->events, Event, place) : NULL;
    const EmberSysprofMap *later = NULL;
    const EmberSysprofMap *map =
        find_own_map (known, birth != NULL ? birth->time_ns : 0, time_ns, address, &later);

    if (map != NULL)
      return map;
    if (fallback == NULL)
      fallback = later;
    if (birth == NULL)
      break;
    /* A thread shares its creator's mappings; a child has a copy of them. */
    if (n == 0 || known->is_process)
      time_ns = birth->time_ns;
    known = find_pid (tasks, birth->parent);
  }
  return fallback;
}
