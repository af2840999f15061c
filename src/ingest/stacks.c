#include "ingest/stacks.h"

#include <string.h>

#include "ingest/paths.h"

/* More than the largest stack copy can hold. */
#define MAX_FRAMES 16384
/* As many as a record can. */
#define MAX_KERNEL_FRAMES 8192

struct _EmberStacks {
  EmberProfile *profile;
  const EmberIngestOptions *options;
  const EmberIngestHost *host;
  gpointer data;
  EmberImages *images;
  EmberTasks *tasks;
  EmberModuleId kernel;
  EmberModuleId unknown;
  EmberModuleId hypervisor;
  EmberModuleId guest_kernel;
  EmberModuleId guest;
  EmberTaskGroup *group; /* of the sample at hand */
  EmberUnwindFrame frames[MAX_FRAMES];
  EmberFrame path[MAX_FRAMES + MAX_KERNEL_FRAMES];
  EmberPaths *paths;
};

EmberStacks *
ember_stacks_new (EmberProfile *profile, const EmberIngestOptions *options,
                  const EmberIngestHost *host, gpointer data, EmberImages *images,
                  EmberTasks *tasks)
{
  EmberStacks *stacks = g_new (EmberStacks, 1);

  stacks->profile = profile;
  stacks->options = options;
  stacks->host = host;
  stacks->data = data;
  stacks->images = images;
  stacks->tasks = tasks;
  stacks->kernel = stacks->unknown = EMBER_NONE;
  stacks->hypervisor = stacks->guest_kernel = stacks->guest = EMBER_NONE;
  stacks->paths = ember_paths_new (profile);
  return stacks;
}

void
ember_stacks_free (EmberStacks *stacks)
{
  ember_paths_free (stacks->paths);
  g_free (stacks);
}

static EmberModuleId
get_module (EmberStacks *stacks, EmberModuleId *id, EmberModuleKind kind, const char *name)
{
  if (*id == EMBER_NONE)
    *id = ember_profile_add_module (stacks->profile, &(EmberModule){ .kind = kind, .path = name });
  return *id;
}

static const EmberCodeRange *
find_code (gpointer data, guint64 address)
{
  EmberStacks *stacks = data;
  EmberMapping *mapping = (EmberMapping *) ember_address_space_find (stacks->group->space, address);

  if (mapping == NULL)
    return NULL;
  if (mapping->image != NULL && mapping->range.table == NULL) {
    mapping->image = ember_images_open (stacks->images, mapping->image, stacks->group->pid);
    mapping->range.table = mapping->image->table;
  }
  return &mapping->range;
}

static inline EmberFrame
to_raw_frame (EmberStacks *stacks, EmberTaskGroup *group, const EmberUnwindFrame *frame)
{
  const EmberMapping *mapping = (const EmberMapping *) frame->range;

  if (mapping == NULL)
    return (EmberFrame){ 0,
                         get_module (stacks, &stacks->unknown, EMBER_MODULE_UNKNOWN, "[unknown]") };
  if (mapping->image == NULL)
    return (EmberFrame){ frame->address, ember_tasks_get_jit_module (stacks->tasks, group) };

  EmberModuleId module = mapping->image->module;
  if (G_UNLIKELY (module == EMBER_NONE))
    module = ember_images_get_module (stacks->images, mapping->image, group->pid);
  return (EmberFrame){ frame->address - mapping->range.start + mapping->range.file_offset, module };
}

static gboolean
is_chain_full (const EmberStacks *stacks, const EmberPerfSample *sample)
{
  return sample->kernel_length + sample->user_length >= stacks->options->max_chain;
}

/* Sets one frame of a stack that needs no unwinding. */
static inline void
place (EmberStacks *stacks, gsize index, guint64 address)
{
  const EmberCodeRange *range = index > 0 ? stacks->frames[index - 1].range : NULL;

  if (range == NULL || address < range->start || address >= range->end)
    range = find_code (stacks, address);
  stacks->frames[index] = (EmberUnwindFrame){ address, range };
}

/* For want of its file: threads begin in the program, the loader or the C library. */
static gboolean
may_begin_threads (const EmberImage *image)
{
  static const char *const starters[] = { "ld-", "ld.", "ld64.", "libc.", "libc-", "libpthread" };
  const char *slash = strrchr (image->path, '/');

  for (gsize i = 0; slash != NULL && i < G_N_ELEMENTS (starters); i++)
    if (g_str_has_prefix (slash + 1, starters[i]))
      return TRUE;
  return slash != NULL && strstr (slash, ".so") == NULL;
}

/* The kernel follows frame pointers for as long as they point anywhere, so a chain often ends in
 * words that are no code. Only the outermost frame can tell whether the rest is whole. */
static EmberUnwindStop
take_chain (EmberStacks *stacks, const EmberPerfSample *sample, gsize *n_frames)
{
  gsize n = MIN (sample->user_length, MAX_FRAMES);

  for (gsize i = 0; i < n; i++)
    place (stacks, i, sample->user_chain[i] - (i > 0));
  while (n > 1 && stacks->frames[n - 1].range == NULL)
    n--;
  *n_frames = n;

  if (ember_unwind_is_outermost (&stacks->frames[n - 1], n > 1))
    return EMBER_UNWIND_ROOT;
  if (n == sample->user_length && is_chain_full (stacks, sample))
    return EMBER_UNWIND_TOO_DEEP;

  const EmberMapping *outermost = (const EmberMapping *) stacks->frames[n - 1].range;
  const EmberImage *image = outermost != NULL ? outermost->image : NULL;
  gboolean is_readable = image != NULL && image->binary != NULL && !stacks->options->cannot_unwind;
  return n > 1 && image != NULL && !is_readable && may_begin_threads (image)
             ? EMBER_UNWIND_ROOT
             : EMBER_UNWIND_CHAIN_BROKE;
}

/* The CPU's records give the call instructions themselves. */
static EmberUnwindStop
take_calls (EmberStacks *stacks, const EmberPerfSample *sample, gsize *n_frames)
{
  gsize n = 0;

  if (sample->user_length > 0 || !sample->in_kernel)
    place (stacks, n++, sample->user_length > 0 ? sample->user_chain[0] : sample->ip);
  else
    place (stacks, n++, sample->calls[0].to);
  for (gsize i = 0; i < sample->n_calls && n < MAX_FRAMES; i++)
    place (stacks, n++, sample->calls[i].from);
  *n_frames = n;
  return sample->n_calls >= stacks->options->max_calls ? EMBER_UNWIND_TOO_DEEP : EMBER_UNWIND_ROOT;
}

static EmberUnwindStop
unwind (EmberStacks *stacks, const EmberPerfSample *sample, gsize *n_frames)
{
  EmberArch x86 = sample->is_32_bit ? EMBER_ARCH_X86 : EMBER_ARCH_X86_64;
  EmberUnwindInput input = {
    .arch = stacks->options->arm64 ? EMBER_ARCH_ARM64 : x86,
    .register_mask = sample->register_mask,
    .registers = sample->registers,
    .stack = sample->stack,
    .stack_size = sample->stack_size,
    .stack_limit = sample->stack_limit,
    .chain = sample->user_chain,
    .chain_length = sample->user_length,
    .chain_full = is_chain_full (stacks, sample),
  };

  return ember_unwind (&input, find_code, stacks, stacks->frames, MAX_FRAMES, n_frames);
}

/* A kernel thread has no user stack. Nor has a process that is exiting and has let go of its
 * memory, or one in exec whose new program has yet to start: the kernel's frames are then all
 * there is, and the stack is whole. */
static gboolean
has_user_stack (EmberTaskGroup *group, const EmberPerfSample *sample)
{
  if (sample->user_length == 0)
    return !sample->in_kernel;
  if (group->in_exec && sample->in_kernel &&
      ember_address_space_find (group->space, sample->user_chain[0]) == NULL)
    return FALSE;
  group->in_exec = FALSE;
  return TRUE;
}

/* These fill in the user's frames, leaf first. */
static EmberUnwindStop
find_own_frames (EmberStacks *stacks, const EmberPerfSample *sample, gsize *n_frames)
{
  /* Frames are missing between the kernel's and the user's, which must not seem to call them. */
  if (sample->user_length == 0 && is_chain_full (stacks, sample))
    return EMBER_UNWIND_TOO_DEEP;
  return has_user_stack (stacks->group, sample) ? unwind (stacks, sample, n_frames)
                                                : EMBER_UNWIND_ROOT;
}

static EmberUnwindStop
find_copied_frames (EmberStacks *stacks, const EmberPerfSample *sample, gsize *n_frames)
{
  const EmberIngestOptions *options = stacks->options;

  if (options->cannot_unwind || (options->arm64 && sample->is_32_bit)) {
    if (!sample->in_kernel)
      place (stacks, (*n_frames)++, sample->ip);
    return EMBER_UNWIND_NO_RULE;
  }

  /* With a copy, perf asks for no user chain, which would tell the cases of has_user_stack(). */
  EmberUnwindStop stop = unwind (stacks, sample, n_frames);
  if (sample->in_kernel && *n_frames == 1 && stacks->frames[0].range == NULL &&
      stacks->group->in_exec) {
    *n_frames = 0;
    return EMBER_UNWIND_ROOT;
  }
  stacks->group->in_exec = FALSE;
  return stop;
}

static EmberUnwindStop
find_imported_frames (EmberStacks *stacks, const EmberPerfSample *sample, gsize *n_frames)
{
  gboolean has_copy = sample->register_mask != 0 && sample->stack_limit > 0;

  if (sample->n_calls > 0 && stacks->group->space->len > 0)
    return take_calls (stacks, sample, n_frames);
  if (has_copy && (sample->stack_size > 0 || !sample->in_kernel))
    return find_copied_frames (stacks, sample, n_frames);
  if (sample->user_length > 0)
    return has_user_stack (stacks->group, sample) ? take_chain (stacks, sample, n_frames)
                                                  : EMBER_UNWIND_ROOT;
  if (!sample->in_kernel)
    place (stacks, (*n_frames)++, sample->ip);
  if (sample->user_cookie != 0)
    return EMBER_UNWIND_CHAIN_BROKE;
  return is_chain_full (stacks, sample) ? EMBER_UNWIND_TOO_DEEP : EMBER_UNWIND_ROOT;
}

static EmberFrame
to_kernel_frame (EmberStacks *stacks, guint64 address)
{
  EmberModuleId module =
      stacks->host->find_kernel_module != NULL
          ? stacks->host->find_kernel_module (stacks->data, address)
          : get_module (stacks, &stacks->kernel, EMBER_MODULE_KERNEL, "[kernel]");

  return (EmberFrame){ address, module };
}

/* The addresses of another system mean nothing among this one's mappings. */
static EmberModuleId
find_other_system (EmberStacks *stacks, const EmberPerfSample *sample)
{
  switch (sample->mode) {
  case PERF_RECORD_MISC_HYPERVISOR:
    return get_module (stacks, &stacks->hypervisor, EMBER_MODULE_UNKNOWN, "[hypervisor]");
  case PERF_RECORD_MISC_GUEST_KERNEL:
    return get_module (stacks, &stacks->guest_kernel, EMBER_MODULE_UNKNOWN, "[guest kernel]");
  case PERF_RECORD_MISC_GUEST_USER:
    return get_module (stacks, &stacks->guest, EMBER_MODULE_UNKNOWN, "[guest]");
  default:
    return EMBER_NONE;
  }
}

EmberStackId
ember_stacks_add (EmberStacks *stacks, EmberTaskGroup *group, const EmberPerfSample *sample)
{
  static const EmberCut cuts[] = {
    [EMBER_UNWIND_COPY_ENDED] = EMBER_CUT_STACK_COPY,
    [EMBER_UNWIND_COPY_GAP] = EMBER_CUT_STACK_GAP,
    [EMBER_UNWIND_NO_RULE] = EMBER_CUT_NO_UNWIND_INFO,
    [EMBER_UNWIND_NO_FILE] = EMBER_CUT_NO_FILE,
    [EMBER_UNWIND_BAD_FRAME] = EMBER_CUT_BAD_FRAME,
    [EMBER_UNWIND_TOO_DEEP] = EMBER_CUT_DEPTH,
    [EMBER_UNWIND_CHAIN_BROKE] = EMBER_CUT_FRAME_POINTERS,
  };
  gboolean is_import = stacks->options->is_import;
  EmberModuleId other_system = find_other_system (stacks, sample);
  EmberFrame *path = stacks->path;
  gsize n = 0, depth = 0;

  if (other_system != EMBER_NONE)
    return ember_paths_add (stacks->paths, EMBER_NONE, &(EmberFrame){ 0, other_system }, 1);

  stacks->group = group;
  EmberUnwindStop stop =
      is_import ? find_imported_frames (stacks, sample, &n) : find_own_frames (stacks, sample, &n);
  EmberStackId root =
      stop != EMBER_UNWIND_ROOT ? ember_profile_add_cut (stacks->profile, cuts[stop]) : EMBER_NONE;
  while (n-- > 0)
    path[depth++] = to_raw_frame (stacks, group, &stacks->frames[n]);

  for (gsize i = MIN (sample->kernel_length, MAX_KERNEL_FRAMES); i-- > 0;)
    path[depth++] = to_kernel_frame (stacks, sample->kernel_chain[i] - (i > 0));
  if (is_import && sample->in_kernel && sample->kernel_length == 0 && sample->ip != 0)
    path[depth++] = to_kernel_frame (stacks, sample->ip);

  if (depth == 0) {
    root = ember_profile_add_cut (stacks->profile, EMBER_CUT_BAD_FRAME);
    path[depth++] = to_raw_frame (stacks, group, &(EmberUnwindFrame){ 0 });
  }
  return ember_paths_add (stacks->paths, root, path, depth);
}

EmberStackId
ember_stacks_add_calls (EmberStacks *stacks, EmberTaskGroup *group, const guint64 *calls,
                        gsize n_calls, EmberCut cut)
{
  gsize n = MIN (n_calls, MAX_FRAMES);

  stacks->group = group;
  for (gsize i = 0; i < n; i++)
    place (stacks, i, calls[i]);
  /* A walk that lost its way may have gone on through words that are no code. */
  while (cut != EMBER_N_CUTS && n > 1 && stacks->frames[n - 1].range == NULL)
    n--;
  for (gsize i = 0; i < n; i++)
    stacks->path[i] = to_raw_frame (stacks, group, &stacks->frames[n - 1 - i]);

  gboolean is_whole =
      cut == EMBER_N_CUTS || ember_unwind_is_outermost (&stacks->frames[n - 1], TRUE);
  return ember_paths_add (stacks->paths,
                          is_whole ? EMBER_NONE : ember_profile_add_cut (stacks->profile, cut),
                          stacks->path, n);
}
