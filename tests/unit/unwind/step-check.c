/* step-check PROGRAM: runs a program one instruction at a time, keeps its true stack by watching
 * calls, returns and signals, and unwinds at every instruction in several ways. A program with a
 * fixed address is watched from its own entry point, any other from that of its loader.
 * Prints counts as JSON, and the first faults on standard error. */
#include <gelf.h>
#include <libunwind-ptrace.h>
#include <stdio.h>

#include "tracee.h"

#define MAX_FRAMES 127
#define COPY_SIZE 16384
#define LIBUNWIND_INTERVAL 128
#define ARM64_RT_SIGRETURN 139
#define ADDRESS_MASK ((G_GUINT64_CONSTANT (1) << 48) - 1)

/* __libc_start_main() and _start() may be missing from a stack that counts as whole. */
#define STARTUP_FRAMES 2

typedef struct {
  guint64 pc;
  guint64 sp; /* the least that it can be when the pc is reached */
} Caller;

typedef struct {
  const char *name;
  gsize stack_limit;
  gboolean has_registers;
  guint whole, cut, wrong;
} Way;

typedef struct {
  Tracee tracee;
  GArray *callers;
  GPtrArray *ranges;
  GHashTable *tables;
  guint8 stack[COPY_SIZE];
  guint64 chain[MAX_FRAMES];
  guint agreed, disagreed;
} Check;

static EmberUnwindTable *
table_for (Check *check, const char *path, guint64 start, guint64 end)
{
  if (!g_hash_table_contains (check->tables, path)) {
    g_autoptr (EmberBinary) binary =
        g_str_equal (path, "[vdso]")
            ? ember_binary_new_vdso_of_process (check->tracee.pid, start, end - start, NULL)
            : ember_binary_open (path, NULL);
    g_hash_table_insert (check->tables, g_strdup (path),
                         binary != NULL ? ember_unwind_table_new (binary) : NULL);
  }
  return g_hash_table_lookup (check->tables, path);
}

static void
read_maps (Check *check)
{
  g_autofree char *path = g_strdup_printf ("/proc/%d/maps", check->tracee.pid);
  g_autofree char *text = NULL;

  g_assert_true (g_file_get_contents (path, &text, NULL, NULL));
  g_ptr_array_set_size (check->ranges, 0);

  g_auto (GStrv) lines = g_strsplit (text, "\n", -1);
  for (char **line = lines; **line != '\0'; line++) {
    EmberCodeRange range = { 0 };
    char *at, *name = strpbrk (*line, "/[");

    range.start = g_ascii_strtoull (*line, &at, 16);
    range.end = g_ascii_strtoull (at + 1, &at, 16);
    range.file_offset = g_ascii_strtoull (at + 6, NULL, 16);
    range.anonymous = name == NULL;
    /* QEMU maps its guest's code as data. */
    if (check->tracee.arch == EMBER_ARCH_ARM64 ? name == NULL || *name != '/' : at[3] != 'x')
      continue;
    if (name != NULL)
      range.table = table_for (check, name, range.start, range.end);
    g_ptr_array_add (check->ranges, g_memdup2 (&range, sizeof range));
  }
}

static const EmberCodeRange *
find_code (gpointer data, guint64 address)
{
  const Check *check = data;

  for (guint i = 0; i < check->ranges->len; i++) {
    const EmberCodeRange *range = check->ranges->pdata[i];
    if (address >= range->start && address < range->end)
      return range;
  }
  return NULL;
}

/* What the kernel does for PERF_SAMPLE_CALLCHAIN. */
static gsize
walk_frame_pointers (Check *check)
{
  const Tracee *tracee = &check->tracee;
  guint64 fp = tracee->fp, word;
  gsize length = 0;

  check->chain[length++] = tracee->pc;
  while (length < MAX_FRAMES && tracee_read_word (tracee, fp + tracee->word_size, &word) &&
         tracee_read_word (tracee, fp, &fp))
    check->chain[length++] = word & ADDRESS_MASK;
  return length;
}

static guint64
true_pc (const Check *check, gsize depth)
{
  return depth == 0 ? check->tracee.pc
                    : g_array_index (check->callers, Caller, check->callers->len - depth).pc;
}

static gboolean
starts_truly (const Check *check, const EmberUnwindFrame *frames, gsize n_frames)
{
  if (n_frames == 0 || n_frames > check->callers->len + 1)
    return FALSE;
  for (gsize i = 0; i < n_frames; i++)
    if (true_pc (check, i) - frames[i].address > (i == 0 ? 0 : 1))
      return FALSE;
  return TRUE;
}

static void
print_fault (Check *check, const char *what, const EmberUnwindFrame *frames, gsize n_frames)
{
  g_printerr ("%s, with %zu of %u frames. True file offsets:", what, n_frames,
              check->callers->len + 1);
  for (gsize i = 0; i <= check->callers->len; i++) {
    const EmberCodeRange *range = find_code (check, true_pc (check, i));
    g_printerr (" %" G_GINT64_MODIFIER "x%s",
                true_pc (check, i) - (range != NULL ? range->start - range->file_offset : 0),
                i < n_frames && true_pc (check, i) - frames[i].address <= 1 ? "" : "!");
  }
  g_printerr ("\n");
}

static void
compare_with_libunwind (Check *check, const EmberUnwindFrame *frames, gsize n_frames)
{
  unw_addr_space_t space = unw_create_addr_space (&_UPT_accessors, 0);
  void *context = _UPT_create (check->tracee.pid);
  gboolean same = TRUE;
  unw_cursor_t cursor;
  unw_word_t pc;

  g_assert_cmpint (unw_init_remote (&cursor, space, context), ==, 0);
  for (gsize i = 0; same && i < n_frames; i++)
    same = (i == 0 || unw_step (&cursor) > 0) && unw_get_reg (&cursor, UNW_REG_IP, &pc) == 0 &&
           pc - frames[i].address <= 1;
  (*(same ? &check->agreed : &check->disagreed))++;
  _UPT_destroy (context);
  unw_destroy_addr_space (space);
}

static void
unwind_in_way (Check *check, EmberUnwindInput input, Way *way, gboolean ask_libunwind)
{
  EmberUnwindFrame frames[MAX_FRAMES];
  gsize n_frames, depth = check->callers->len + 1;
  gboolean has_all = way->stack_limit == COPY_SIZE;

  input.stack_limit = way->stack_limit;
  input.stack_size = MIN (input.stack_size, way->stack_limit);
  input.register_mask = way->has_registers ? input.register_mask : 0;

  gboolean whole =
      ember_unwind (&input, find_code, check, frames, MAX_FRAMES, &n_frames) == EMBER_UNWIND_ROOT;
  if (!starts_truly (check, frames, n_frames) ||
      (whole && n_frames + (has_all ? 0 : STARTUP_FRAMES) < depth)) {
    if (way->wrong++ < 10)
      print_fault (check, way->name, frames, n_frames);
  } else if (whole) {
    way->whole++;
  } else if (way->cut++ < 20 && has_all) {
    print_fault (check, "cut", frames, n_frames);
  }
  if (ask_libunwind)
    compare_with_libunwind (check, frames, n_frames);
}

static void
add_caller (Check *check, guint64 pc, guint64 sp)
{
  Caller caller = { pc & ADDRESS_MASK, sp };

  g_array_append_val (check->callers, caller);
}

/* Works out from the registers alone what the last instruction did to the true stack. */
static void
follow_step (Check *check, const Tracee *before)
{
  const Tracee *now = &check->tracee;
  gboolean pushes = now->arch != EMBER_ARCH_ARM64;
  guint64 link = now->lr, sp_after = now->sp + (pushes ? now->word_size : 0);
  GArray *callers = check->callers;

  if (pushes)
    tracee_read_word (now, now->sp, &link);

  if (before->pending_signal != 0) {
    add_caller (check, before->pc, before->sp);
    add_caller (check, link, pushes ? sp_after : 0);
  } else if (sp_after == before->sp && link - before->pc - 1 < (pushes ? 8 : 4) &&
             now->pc != link && (pushes || link == before->pc + 4)) {
    add_caller (check, link, sp_after);
  } else if (callers->len > 0) {
    const Caller *last = &g_array_index (callers, Caller, callers->len - 1);
    /* QEMU's step over a system call, such as sigreturn, runs one more instruction. */
    gboolean overshot =
        !pushes && before->registers[8] == ARM64_RT_SIGRETURN && now->pc == last->pc + 4;

    if ((now->pc == last->pc || overshot) && now->sp >= last->sp)
      g_array_set_size (callers, callers->len - 1);
  }
}

static void
start (Tracee *tracee, char **argv)
{
  g_autoptr (EmberBinary) binary = ember_binary_open (argv[0], NULL);
  Elf *elf = ember_binary_open_elf (binary);
  GElf_Ehdr header;

  g_assert_nonnull (gelf_getehdr (elf, &header));
  elf_end (elf);
  tracee_start (tracee,
                header.e_machine == EM_AARCH64 ? EMBER_ARCH_ARM64
                : header.e_machine == EM_386   ? EMBER_ARCH_X86
                                               : EMBER_ARCH_X86_64,
                argv);
  if (header.e_type == ET_EXEC && tracee->pc != header.e_entry)
    tracee_run_to (tracee, header.e_entry);
}

int
main (int argc, char **argv)
{
  static Check check;
  Way ways[] = {
    { .name = "copy", .stack_limit = COPY_SIZE, .has_registers = TRUE },
    { .name = "frame_pointers", .stack_limit = EMBER_UNWIND_FP_STACK_SIZE, .has_registers = TRUE },
    { .name = "tiny_copy", .stack_limit = 64, .has_registers = TRUE },
    { .name = "no_copy", .has_registers = TRUE },
    { .name = "chain_alone" },
  };
  Tracee *tracee = &check.tracee;
  guint steps = 0;

  g_assert_cmpint (argc, >, 1);
  check.callers = g_array_new (FALSE, FALSE, sizeof (Caller));
  check.ranges = g_ptr_array_new_with_free_func (g_free);
  check.tables = g_hash_table_new (g_str_hash, g_str_equal);
  start (tracee, argv + 1);

  for (;; steps++) {
    if (find_code (&check, tracee->pc) == NULL)
      read_maps (&check);

    EmberUnwindInput input = {
      .arch = tracee->arch,
      .register_mask = tracee->register_mask,
      .registers = tracee->registers,
      .stack = check.stack,
      .stack_size = tracee_read (tracee, tracee->sp, check.stack, COPY_SIZE),
      .chain = check.chain,
      .chain_length = walk_frame_pointers (&check),
    };
    for (gsize i = 0; i < G_N_ELEMENTS (ways); i++)
      unwind_in_way (&check, input, &ways[i],
                     i == 0 && tracee->arch == EMBER_ARCH_X86_64 &&
                         steps % LIBUNWIND_INTERVAL == 0);

    Tracee before = *tracee;
    if (!tracee_step (tracee))
      break;
    follow_step (&check, &before);
  }

  printf ("{");
  for (gsize i = 0; i < G_N_ELEMENTS (ways); i++)
    printf ("\"%s\": {\"whole\": %u, \"cut\": %u, \"wrong\": %u}, ", ways[i].name, ways[i].whole,
            ways[i].cut, ways[i].wrong);
  printf ("\"libunwind\": {\"agreed\": %u, \"disagreed\": %u}}\n", check.agreed, check.disagreed);
  return 0;
}
