#include "ingest/stacks.h"

/* More than the largest stack copy can hold. */
#define MAX_FRAMES 16384

/* One frame of the stack before, counted from its root. */
typedef struct {
  EmberFrame frame;
  EmberStackId parent;
  EmberStackId stack;
} Step;

struct _EmberStacks {
  EmberProfile *profile;
  const EmberIngestOptions *options;
  EmberImages *images;
  EmberTasks *tasks;
  EmberModuleId kernel;
  EmberModuleId unknown;
  EmberUnwindFrame frames[MAX_FRAMES];
  GArray *steps;
};

EmberStacks *
ember_stacks_new (EmberProfile *profile, const EmberIngestOptions *options, EmberImages *images,
                  EmberTasks *tasks)
{
  EmberStacks *stacks = g_new (EmberStacks, 1);

  stacks->profile = profile;
  stacks->options = options;
  stacks->images = images;
  stacks->tasks = tasks;
  stacks->kernel = stacks->unknown = EMBER_NONE;
  stacks->steps = g_array_new (FALSE, FALSE, sizeof (Step));
  return stacks;
}

void
ember_stacks_free (EmberStacks *stacks)
{
  g_array_unref (stacks->steps);
  g_free (stacks);
}

static EmberModuleId
get_module (EmberStacks *stacks, EmberModuleId *id, EmberModuleKind kind, const char *name)
{
  if (*id == EMBER_NONE)
    *id = ember_profile_add_module (stacks->profile, &(EmberModule){ .kind = kind, .path = name });
  return *id;
}

/* A stack that is being built, from its root. */
typedef struct {
  EmberStackId stack;
  guint depth;
} Path;

/* Most of a stack is that of the sample before, which saves two hash look-ups a frame. */
static void
push (EmberStacks *stacks, Path *path, EmberFrame frame)
{
  Step step = { frame, path->stack, EMBER_NONE };

  if (path->depth == stacks->steps->len)
    g_array_append_val (stacks->steps, step);

  Step *known = &g_array_index (stacks->steps, Step, path->depth++);
  if (known->stack == EMBER_NONE || known->parent != step.parent ||
      known->frame.offset != frame.offset || known->frame.module != frame.module) {
    step.stack = ember_profile_add_stack (
        stacks->profile, step.parent,
        ember_profile_add_frame (stacks->profile, frame.module, frame.offset));
    *known = step;
  }
  path->stack = known->stack;
}

static const EmberCodeRange *
find_code (gpointer space, guint64 address)
{
  const EmberMapping *mapping = ember_address_space_find (space, address);

  return mapping != NULL ? &mapping->range : NULL;
}

static EmberFrame
to_raw_frame (EmberStacks *stacks, EmberTaskGroup *group, const EmberUnwindFrame *frame)
{
  const EmberMapping *mapping = (const EmberMapping *) frame->range;

  if (mapping == NULL)
    return (EmberFrame){ 0,
                         get_module (stacks, &stacks->unknown, EMBER_MODULE_UNKNOWN, "[unknown]") };
  if (mapping->image == NULL)
    return (EmberFrame){ frame->address, ember_tasks_get_jit_module (stacks->tasks, group) };
  return (EmberFrame){ frame->address - mapping->range.start + mapping->range.file_offset,
                       ember_images_get_module (stacks->images, mapping->image, group->pid) };
}

static gboolean
is_chain_full (const EmberStacks *stacks, const EmberPerfSample *sample)
{
  return sample->kernel_length + sample->user_length >= stacks->options->max_chain;
}

static void
push_user_frames (EmberStacks *stacks, Path *path, EmberTaskGroup *group,
                  const EmberPerfSample *sample)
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
  gsize n = 0;
  EmberUnwindStop stop =
      ember_unwind (&input, find_code, group->space, stacks->frames, MAX_FRAMES, &n);

  if (stop != EMBER_UNWIND_ROOT)
    path->stack = ember_profile_add_cut (stacks->profile, cuts[stop]);
  while (n-- > 0)
    push (stacks, path, to_raw_frame (stacks, group, &stacks->frames[n]));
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

EmberStackId
ember_stacks_add (EmberStacks *stacks, EmberTaskGroup *group, const EmberPerfSample *sample)
{
  Path path = { EMBER_NONE, 0 };

  /* Frames are missing between the kernel's and the user's, which must not seem to call them. */
  if (sample->user_length == 0 && is_chain_full (stacks, sample))
    path.stack = ember_profile_add_cut (stacks->profile, EMBER_CUT_DEPTH);
  else if (has_user_stack (group, sample))
    push_user_frames (stacks, &path, group, sample);

  for (gsize i = sample->kernel_length; i-- > 0;) {
    EmberModuleId kernel = get_module (stacks, &stacks->kernel, EMBER_MODULE_KERNEL, "[kernel]");
    push (stacks, &path, (EmberFrame){ sample->kernel_chain[i] - (i > 0), kernel });
  }

  if (path.depth == 0) {
    path.stack = ember_profile_add_cut (stacks->profile, EMBER_CUT_BAD_FRAME);
    push (stacks, &path, to_raw_frame (stacks, group, &(EmberUnwindFrame){ 0 }));
  }
  return path.stack;
}
