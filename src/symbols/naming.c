/* Each module has a table of names that lasts as long as the symbolizer, so that an address is
 * resolved once, and modules are named in parallel. Each result is copied from there, or from the
 * profile's old names. */
#include <fcntl.h>

#include "binary/parallel.h"
#include "symbols/symbolizer-state.h"
#include "symbols/usage.h"

/* The kernel writes its list in about the time that a debug file of this size takes. */
#define KALLSYMS_EFFORT (8 << 20)

typedef struct {
  EmberModuleId id;
  EmberNamedModule *module;
  guint64 effort; /* roughly, in bytes to be read */
} Task;

/* One call of ember_symbolizer_name(). */
typedef struct {
  EmberSymbolizer *symbolizer;
  const EmberProfile *profile;
  GCancellable *cancellable;
  EmberFrameId *first_frame; /* by module; with next_frame, a list of its frames */
  EmberFrameId *next_frame;
  EmberFrameId *resolved; /* by frame: one of its module's table, or EMBER_NONE */
  EmberTimeSpan *seen;    /* by frame; made on first need */
  GArray *tasks;

  GMutex lock; /* for these and seen */
  gboolean is_timed;
  EmberSymbolProgress progress;
  gpointer progress_data;
  guint done;
  guint total;
} Job;

static gboolean
is_of_this_boot (const EmberProfile *profile)
{
  const char *recorded = ember_profile_get_property (profile, EMBER_PROPERTY_BOOT_ID);
  g_autofree char *running = NULL;

  return recorded != NULL &&
         g_file_get_contents ("/proc/sys/kernel/random/boot_id", &running, NULL, NULL) &&
         g_str_has_prefix (recorded, g_strchomp (running));
}

static void
prepare_kernel (Job *job, EmberNamedModule *module)
{
  EmberSymbolizer *symbolizer = job->symbolizer;
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&symbolizer->kallsyms_lock);

  if (!symbolizer->kallsyms_read) {
    if (symbolizer->kallsyms_fd < 0 && is_of_this_boot (job->profile))
      symbolizer->kallsyms_fd = open ("/proc/kallsyms", O_RDONLY | O_CLOEXEC);
    if (symbolizer->kallsyms_fd >= 0)
      symbolizer->kallsyms = ember_kallsyms_read (symbolizer->kallsyms_fd);
    symbolizer->kallsyms_read = TRUE;
  }
  if (symbolizer->kallsyms != NULL && module->naming != EMBER_NAMING_SYMBOLS) {
    ember_named_module_forget (module);
    module->naming = EMBER_NAMING_SYMBOLS;
  }
}

/* Not in /tmp: a file there may be of a later process with the same pid. */
static void
find_jit_files (Job *job, EmberJit *jit, gint32 pid)
{
  g_autofree char *map = g_strdup_printf ("perf-%d.map", pid);
  g_autofree char *dump = g_strdup_printf ("jit-%d.dump", pid);
  const char *names[] = { map, dump };

  for (gsize i = 0; i < G_N_ELEMENTS (names); i++) {
    int fd = ember_finder_open_in_directories (job->symbolizer->finder, names[i]);
    if (fd >= 0)
      ember_jit_add_file (jit, fd);
  }
}

static void
prepare_jit (Job *job, EmberNamedModule *module)
{
  if (ember_jit_update (module->jit)) {
    g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&job->lock);

    module->naming = EMBER_NAMING_SYMBOLS;
    if (!job->is_timed)
      job->seen = ember_usage_time_frames (job->profile);
    job->is_timed = TRUE;
  }
  /* More code and more samples may both change what an address stands for. */
  ember_named_module_forget (module);
}

static EmberFunctionId
find_function (Job *job, EmberNamedModule *module, EmberFrameId frame, const EmberSink *sink)
{
  guint64 offset = job->profile->frames[frame].offset;
  gboolean has_list = module->naming == EMBER_NAMING_SYMBOLS;

  switch (job->profile->modules[sink->module].kind) {
  case EMBER_MODULE_KERNEL:
    return has_list ? ember_kallsyms_find (job->symbolizer->kallsyms, offset, sink) : EMBER_NONE;
  case EMBER_MODULE_JIT:
    return has_list ? ember_jit_find (module->jit, offset,
                                      job->seen != NULL ? &job->seen[frame] : NULL, sink)
                    : EMBER_NONE;
  case EMBER_MODULE_TRUNCATED:
    return ember_sink_add_function (sink, "[truncated]", EMBER_NONE, 0);
  case EMBER_MODULE_NO_STACK:
    return ember_sink_add_function (sink, ember_no_stack_get_name ((EmberNoStack) offset),
                                    EMBER_NONE, 0);
  case EMBER_MODULE_UNKNOWN: {
    EmberFunction unknown = {
      "[unknown]", sink->module, sink->module_name, EMBER_NONE, 0, EMBER_FUNCTION_UNNAMED,
    };
    return ember_names_add_function (sink->names, &unknown);
  }
  default:
    return EMBER_NONE;
  }
}

static EmberFrameId
resolve_frame (Job *job, EmberNamedModule *module, EmberFrameId frame, const EmberSink *sink,
               GArray *chain)
{
  guint64 offset = job->profile->frames[frame].offset;
  EmberFrameId id = ember_pair_index_intern (&module->resolved, 0, offset, sink->names->n_frames);

  if (id < sink->names->n_frames)
    return id;

  g_array_set_size (chain, 0);
  if (module->namer != NULL) {
    ember_binary_namer_name_offset (module->namer, offset, chain);
  } else {
    EmberFunctionId function = find_function (job, module, frame, sink);
    if (function == EMBER_NONE)
      function = ember_sink_add_stand_in (sink, sink->module_name, offset);
    ember_chain_append (chain, function);
  }
  ember_names_add_frame (sink->names, &g_array_index (chain, EmberLocation, 0), chain->len);
  return id;
}

static void
report_progress (Job *job, EmberModuleId id)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&job->lock);

  if (job->progress != NULL)
    job->progress (job->profile->modules[id].name, job->done++, job->total, job->progress_data);
}

static guint64
get_size (const EmberBinary *file)
{
  return file != NULL ? ember_binary_get_size (file) : 0;
}

/* With no file there would be only stand-ins, and every frame has at least that. */
static gboolean
has_nothing_to_add (const Job *job, const EmberNamedModule *module)
{
  const EmberNames *old = job->profile->names;

  return module->found.binary == NULL && module->found.debug_file == NULL &&
         module->namer == NULL && module->resolved.n_used == 0 && old != NULL &&
         old->n_frames >= job->profile->n_frames;
}

/* The finder and the servers are for one thread, so this part is not parallel. */
static void
add_task (Job *job, EmberModuleId id)
{
  const EmberModule *recorded = &job->profile->modules[id];
  EmberNamedModule *module = ember_symbolizer_get_module (job->symbolizer, id);
  Task task = { id, module, 0 };

  if (job->symbolizer->servers != NULL)
    report_progress (job, id);
  if (ember_module_has_file (recorded)) {
    ember_symbolizer_find_files (job->symbolizer, module, recorded, job->cancellable);
    if (has_nothing_to_add (job, module)) {
      job->total -= job->symbolizer->servers == NULL;
      return;
    }
    task.effort = get_size (module->found.debug_file) + get_size (module->found.shared_debug_file) +
                  get_size (module->found.binary) / (module->found.debug_file != NULL ? 8 : 1);
  } else if (recorded->kind == EMBER_MODULE_KERNEL && !job->symbolizer->kallsyms_read) {
    task.effort = KALLSYMS_EFFORT;
  } else if (recorded->kind == EMBER_MODULE_JIT &&
             !ember_jit_has_files (ember_named_module_get_jit (module))) {
    find_jit_files (job, module->jit, recorded->pid);
  }
  ember_symbolizer_describe_module (job->symbolizer, job->profile, id);
  g_array_append_val (job->tasks, task);
}

static int
compare_efforts (gconstpointer left, gconstpointer right)
{
  const Task *a = left, *b = right;

  return (a->effort < b->effort) - (a->effort > b->effort);
}

static void
read_ahead (Job *job, EmberNamedModule *module, EmberModuleId id)
{
  g_autoptr (GArray) offsets = g_array_new (FALSE, FALSE, sizeof (guint64));

  for (EmberFrameId frame = job->first_frame[id]; frame != EMBER_NONE;
       frame = job->next_frame[frame]) {
    guint64 offset = job->profile->frames[frame].offset;

    if (module->resolved.n_used == 0 ||
        ember_pair_index_probe (&module->resolved, 0, offset)->id_plus_one == 0)
      g_array_append_val (offsets, offset);
  }
  ember_binary_namer_read_ahead (module->namer, (const guint64 *) offsets->data, offsets->len,
                                 job->cancellable);
}

static void
resolve_module (guint piece, gpointer data)
{
  Job *job = data;
  EmberModuleId id = g_array_index (job->tasks, Task, piece).id;
  EmberNamedModule *module = g_array_index (job->tasks, Task, piece).module;
  const EmberModule *recorded = &job->profile->modules[id];
  const EmberSink sink = module->sink;
  g_autoptr (GArray) chain = g_array_new (FALSE, FALSE, sizeof (EmberLocation));

  if (g_cancellable_is_cancelled (job->cancellable))
    return;
  if (job->symbolizer->servers == NULL)
    report_progress (job, id);

  if (ember_module_has_file (recorded))
    ember_named_module_open (module);
  else if (recorded->kind == EMBER_MODULE_KERNEL)
    prepare_kernel (job, module);
  else if (recorded->kind == EMBER_MODULE_JIT)
    prepare_jit (job, module);
  else
    module->naming = EMBER_NAMING_SYMBOLS; /* no file would add anything */

  if (module->namer != NULL)
    read_ahead (job, module, id);
  for (EmberFrameId frame = job->first_frame[id];
       frame != EMBER_NONE && !g_cancellable_is_cancelled (job->cancellable);
       frame = job->next_frame[frame])
    job->resolved[frame] = resolve_frame (job, module, frame, &sink, chain);

  if (module->namer == NULL)
    return;
  module->naming = ember_binary_namer_get_naming (module->namer);
  /* The file changed while it was being read. */
  if (ember_binary_namer_is_stale (module->namer)) {
    ember_named_module_forget (module);
    module->naming = EMBER_NAMING_WRONG_FILE;
    for (EmberFrameId frame = job->first_frame[id]; frame != EMBER_NONE;
         frame = job->next_frame[frame])
      job->resolved[frame] = resolve_frame (job, module, frame, &sink, chain);
  }
}

static EmberNaming
get_old_naming (const EmberProfile *profile, EmberModuleId module)
{
  return profile->names != NULL && module < profile->names->n_modules
             ? profile->names->naming[module]
             : EMBER_NAMING_NO_FILE;
}

static gboolean
has_old_name (const EmberProfile *profile, EmberFrameId frame)
{
  return profile->names != NULL && frame < profile->names->n_frames;
}

/* Lists, by module, the frames that something could be gained for. Returns how many modules. */
static guint
list_frames (Job *job)
{
  const EmberProfile *profile = job->profile;
  guint n_modules = 0;

  for (EmberModuleId id = 0; id < profile->n_modules; id++)
    job->first_frame[id] = EMBER_NONE;
  for (EmberFrameId frame = profile->n_frames; frame-- > 0;) {
    EmberModuleId id = profile->frames[frame].module;
    EmberNaming best = profile->modules[id].kind == EMBER_MODULE_KERNEL ? EMBER_NAMING_SYMBOLS
                                                                        : EMBER_NAMING_DEBUG_INFO;

    job->resolved[frame] = EMBER_NONE;
    if (has_old_name (profile, frame) && get_old_naming (profile, id) >= best)
      continue;
    if (job->first_frame[id] == EMBER_NONE)
      n_modules++;
    job->next_frame[frame] = job->first_frame[id];
    job->first_frame[id] = frame;
  }
  return n_modules;
}

static gboolean
is_improved (Job *job, EmberFrameId frame)
{
  const EmberProfile *profile = job->profile;
  EmberModuleId id = profile->frames[frame].module;

  if (job->resolved[frame] == EMBER_NONE)
    return FALSE;

  const EmberNamedModule *module = ember_symbolizer_get_module (job->symbolizer, id);
  gboolean named = ember_names_is_named (module->sink.names, job->resolved[frame]);
  EmberNaming old = get_old_naming (profile, id), now = module->naming;
  if (named != ember_names_is_named (profile->names, frame))
    return named;
  /* A stand-in is better only if it now knows where functions begin. */
  return now > old && (named || (old < EMBER_NAMING_STRIPPED && now >= EMBER_NAMING_STRIPPED));
}

static EmberNames *
collect_names (Job *job)
{
  const EmberProfile *profile = job->profile;
  EmberNames *names = ember_names_new (profile->n_modules);
  g_autoptr (EmberNames) none = ember_names_new (0);
  g_autofree EmberNamesCopier *fresh = g_new (EmberNamesCopier, profile->n_modules);
  const Task *tasks = (const Task *) job->tasks->data;
  g_auto (EmberNamesCopier) old =
      ember_names_start_copying (profile->names != NULL ? profile->names : none, names);

  for (guint i = 0; i < job->tasks->len; i++)
    fresh[tasks[i].id] = ember_names_start_copying (tasks[i].module->sink.names, names);
  for (EmberFrameId frame = 0; frame < profile->n_frames; frame++)
    if (!has_old_name (profile, frame) || is_improved (job, frame))
      ember_names_copy_frame (&fresh[profile->frames[frame].module], job->resolved[frame]);
    else
      ember_names_copy_frame (&old, frame);
  for (guint i = 0; i < job->tasks->len; i++)
    ember_names_copier_clear (&fresh[tasks[i].id]);

  for (EmberModuleId id = 0; id < profile->n_modules; id++)
    ember_names_set_naming (names, id,
                            MAX (get_old_naming (profile, id),
                                 ember_symbolizer_get_module (job->symbolizer, id)->naming));
  return names;
}

EmberNames *
ember_symbolizer_name (EmberSymbolizer *symbolizer, const EmberProfile *profile,
                       EmberSymbolProgress progress, gpointer data, GCancellable *cancellable,
                       GError **error)
{
  g_autofree EmberModuleId *order =
      symbolizer->servers != NULL ? ember_usage_order_modules (profile) : NULL;
  g_autofree EmberFrameId *first_frame = g_new (EmberFrameId, profile->n_modules);
  g_autofree EmberFrameId *next_frame = g_new (EmberFrameId, profile->n_frames);
  g_autofree EmberFrameId *resolved = g_new (EmberFrameId, profile->n_frames);
  g_autoptr (GArray) tasks = g_array_new (FALSE, FALSE, sizeof (Task));
  Job job = { symbolizer, profile,        cancellable,          first_frame,          next_frame,
              resolved,   .tasks = tasks, .progress = progress, .progress_data = data };

  ember_symbolizer_stop_foreseeing (symbolizer);
  g_mutex_init (&job.lock);
  job.total = list_frames (&job);
  for (guint32 i = 0; i < profile->n_modules && !g_cancellable_is_cancelled (cancellable); i++) {
    EmberModuleId id = order != NULL ? order[i] : i;

    if (first_frame[id] != EMBER_NONE)
      add_task (&job, id);
  }
  g_array_sort (tasks, compare_efforts);
  ember_run_in_parallel (tasks->len, G_MAXUINT, resolve_module, &job);
  g_mutex_clear (&job.lock);
  g_free (job.seen);

  if (g_cancellable_set_error_if_cancelled (cancellable, error))
    return NULL;
  return collect_names (&job);
}
