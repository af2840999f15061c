#include "busy-stacks.h"

#include <math.h>

#define STACKS_PER_FUNCTION 20
#define FRAMES_PER_FUNCTION 4
#define CALLEES_PER_FRAME 3
#define LIBRARY_SHARE 8 /* one function in so many is the library's, and as many the kernel's */
#define USUAL_DEPTH 24
#define BLOCKING_PLACES 64
#define RECENT_SAMPLES 4096

typedef struct {
  EmberModuleId module;
  EmberFrameId first_frame;
  guint32 n_functions;
} Code;

typedef struct {
  Code code;
  GArray *sampled; /* EmberStackIds */
  EmberStackId blocks[BUSY_N_BLOCKS][BLOCKING_PLACES];
} Program;

struct _BusyStacks {
  EmberProfile *profile;
  EmberNames *names;
  GRand *rand;
  guint32 n_stacks;
  Code library;
  Code kernel;
  EmberFrameId blocks[BUSY_N_BLOCKS];
  EmberFrameId schedule;
  Program *programs;
  guint n_programs;
};

static guint32
pick (BusyStacks *self, guint32 n)
{
  return (guint32) g_rand_int_range (self->rand, 0, (gint32) n);
}

static EmberLocation
add_function (BusyStacks *self, EmberModuleId module, const char *name)
{
  const char *module_name = self->profile->modules[module].name;
  g_autofree char *path = g_strdup_printf ("/src/%s/part-%u.cc", module_name, pick (self, 200));
  EmberFunction function = { .name = name,
                             .module = module,
                             .module_name = module_name,
                             .file = ember_names_add_file (self->names, path),
                             .line = 1 + pick (self, 2000) };

  return (EmberLocation){ ember_names_add_function (self->names, &function), function.file,
                          function.line };
}

static EmberFrameId
add_frame (BusyStacks *self, EmberModuleId module, const EmberLocation *chain, guint32 length)
{
  ember_names_add_frame (self->names, chain, length);
  return ember_profile_add_frame (self->profile, module, 0x1000 + 16 * self->profile->n_frames);
}

static char *
make_name (BusyStacks *self, const Code *code, guint32 number)
{
  static const char *const nouns[] = {
    "Buffer",  "Cache", "Index",   "Parser", "Planner", "Queue",
    "Request", "Row",   "Session", "Shard",  "Table",   "Writer"
  };
  static const char *const verbs[] = { "append", "decode", "find",  "flush",  "insert", "merge",
                                       "next",   "parse",  "visit", "update", "resolve" };
  const char *noun = nouns[pick (self, G_N_ELEMENTS (nouns))];
  const char *verb = verbs[pick (self, G_N_ELEMENTS (verbs))];

  if (self->profile->modules[code->module].kind == EMBER_MODULE_KERNEL)
    return g_strdup_printf ("%s_page_%u", verb, number);
  return g_strdup_printf ("%s::detail::%s<std::allocator<char>>::%s_%u(%s const&, unsigned long)",
                          code == &self->library ? "std"
                                                 : self->profile->modules[code->module].name,
                          noun, verb, number, noun);
}

/* One frame in five lies in an inlined function. */
static void
add_code (BusyStacks *self, Code *code, EmberModuleKind kind, const char *path, guint32 n_functions)
{
  EmberLocation chain[2];

  *code = (Code){ ember_profile_add_module (self->profile,
                                            &(EmberModule){ .kind = kind, .path = path }),
                  self->profile->n_frames, MAX (n_functions, 16) };
  ember_names_set_naming (self->names, code->module, EMBER_NAMING_DEBUG_INFO);
  for (guint32 i = 0; i < code->n_functions; i++) {
    g_autofree char *name = make_name (self, code, i);

    chain[0] = add_function (self, code->module, name);
    for (guint j = 0; j < FRAMES_PER_FUNCTION; j++, chain[0].line += 1 + pick (self, 9))
      add_frame (self, code->module, chain, i > 0 && pick (self, 5) == 0 ? 2 : 1);
    if (i % 8 == 0)
      chain[1] = chain[0];
  }
}

static EmberFrameId
add_named (BusyStacks *self, const Code *code, const char *name)
{
  EmberLocation location = add_function (self, code->module, name);

  return add_frame (self, code->module, &location, 1);
}

/* Each frame calls a few functions, and always the same. Calls lead from the program to the library
 * and on to the kernel, the sooner the deeper the stack is. */
static EmberStackId
call (BusyStacks *self, const Program *program, EmberStackId stack, guint depth)
{
  EmberFrameId caller = self->profile->stacks[stack].frame;
  EmberModuleId module = self->profile->frames[caller].module;
  guint32 hash = (caller * CALLEES_PER_FRAME + pick (self, CALLEES_PER_FRAME)) * 2654435761U;
  const Code *code = module == self->kernel.module    ? &self->kernel
                     : module == self->library.module ? &self->library
                                                      : &program->code;

  if (code != &self->kernel && depth > USUAL_DEPTH / 2 && (hash >> 8) % USUAL_DEPTH < depth / 6)
    code = code == &self->library ? &self->kernel : &self->library;

  /* Some functions are called from everywhere. */
  guint32 function = (guint32) (pow (hash / 4294967296.0, 2) * code->n_functions);
  return ember_profile_add_stack (self->profile, stack,
                                  code->first_frame + function * FRAMES_PER_FUNCTION +
                                      pick (self, FRAMES_PER_FUNCTION));
}

static guint
get_depth (const EmberProfile *profile, EmberStackId stack)
{
  guint depth = 0;

  for (; stack != EMBER_NONE; stack = profile->stacks[stack].parent)
    depth++;
  return depth;
}

/* Returns from some calls, and makes others. */
static EmberStackId
branch (BusyStacks *self, const Program *program, EmberStackId stack)
{
  guint depth = get_depth (self->profile, stack);

  for (guint n = pick (self, 16) == 0 ? pick (self, depth) : pick (self, 3 + depth / 4);
       n > 0 && depth > 3; n--, depth--)
    stack = self->profile->stacks[stack].parent;
  for (guint n = 1 + pick (self, 4 + (depth < USUAL_DEPTH ? USUAL_DEPTH - depth : 0)); n > 0; n--)
    stack = call (self, program, stack, depth++);
  return stack;
}

static void
start_program (BusyStacks *self, Program *program, EmberFrameId start_thread)
{
  EmberStackId stack = ember_profile_add_stack (self->profile, EMBER_NONE, start_thread);

  stack = ember_profile_add_stack (self->profile, stack, add_named (self, &program->code, "run"));
  stack = call (self, program, stack, 2);
  program->sampled = g_array_new (FALSE, FALSE, sizeof (EmberStackId));
  g_array_append_val (program->sampled, stack);
}

BusyStacks *
busy_stacks_new (EmberProfile *profile, const char *const *programs, guint n_programs,
                 guint32 n_stacks, GRand *rand)
{
  static const char *const blocks[] = { [BUSY_LOCK] = "pthread_mutex_lock",
                                        [BUSY_CONDITION] = "pthread_cond_wait",
                                        [BUSY_POLL] = "epoll_wait",
                                        [BUSY_DISK] = "fsync" };
  BusyStacks *self = g_new0 (BusyStacks, 1);
  guint32 n_functions = n_stacks / STACKS_PER_FUNCTION;
  guint32 n_left = n_functions - 2 * (n_functions / LIBRARY_SHARE);

  *self =
      (BusyStacks){ profile,  ember_names_new (n_programs + 2),         rand,
                    n_stacks, .programs = g_new0 (Program, n_programs), .n_programs = n_programs };
  add_code (self, &self->library, EMBER_MODULE_FILE, "/usr/lib/libc.so.6",
            n_functions / LIBRARY_SHARE);
  add_code (self, &self->kernel, EMBER_MODULE_KERNEL, "[kernel]", n_functions / LIBRARY_SHARE);
  for (guint i = 0; i < BUSY_N_BLOCKS; i++)
    self->blocks[i] = add_named (self, &self->library, blocks[i]);
  self->schedule = add_named (self, &self->kernel, "schedule");

  EmberFrameId start_thread = add_named (self, &self->library, "start_thread");
  for (guint i = 0; i < n_programs; i++, n_left -= n_left / 3) {
    g_autofree char *path = g_build_filename ("/opt/shop", programs[i], NULL);

    add_code (self, &self->programs[i].code, EMBER_MODULE_FILE, path, n_left / 3);
    start_program (self, &self->programs[i], start_thread);
  }
  return self;
}

void
busy_stacks_free (BusyStacks *self)
{
  for (guint i = 0; i < self->n_programs; i++)
    g_array_unref (self->programs[i].sampled);
  ember_names_unref (self->names);
  g_free (self->programs);
  g_free (self);
}

EmberNames *
busy_stacks_get_names (BusyStacks *self)
{
  return self->names;
}

/* A recent one as often as any, so that the programs go through phases. */
static EmberStackId
repeat (BusyStacks *self, const Program *program)
{
  guint32 n = program->sampled->len;

  return g_array_index (program->sampled, EmberStackId,
                        n - 1 - pick (self, pick (self, 2) == 0 ? n : MIN (n, RECENT_SAMPLES)));
}

EmberStackId
busy_stacks_sample (BusyStacks *self, guint program, double progress)
{
  Program *own = &self->programs[program];
  EmberStackId stack = repeat (self, own);

  if (self->profile->n_stacks < pow (progress, 0.7) * self->n_stacks || own->sampled->len < 16)
    stack = branch (self, own, stack);
  g_array_append_val (own->sampled, stack);
  return stack;
}

EmberStackId
busy_stacks_block (BusyStacks *self, guint program, BusyBlock block)
{
  Program *own = &self->programs[program];
  EmberStackId *stack = &own->blocks[block][pick (self, 1 + pick (self, BLOCKING_PLACES))];

  if (*stack == 0) {
    EmberStackId caller = repeat (self, own);

    while (self->profile->frames[self->profile->stacks[caller].frame].module != own->code.module)
      caller = self->profile->stacks[caller].parent;
    *stack = ember_profile_add_stack (
        self->profile, ember_profile_add_stack (self->profile, caller, self->blocks[block]),
        self->schedule);
  }
  return *stack;
}
