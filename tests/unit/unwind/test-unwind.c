/* What real programs seldom do: rare expressions, each reason for a cut, and nonsense. */
#include <dwarf.h>

#include "unwind/expression.h"

#define STACK 0x7000000
#define JIT 0x1000
#define UNREADABLE 0x2000
#define FILE_START 0x400000

/* perf's numbers on x86-64. */
#define BP_SP_IP (1 << 6 | 1 << 7 | 1 << 8)

static EmberCodeRange ranges[] = {
  { JIT, JIT + 0x1000, .anonymous = TRUE },
  { .start = UNREADABLE, .end = UNREADABLE + 0x1000 },
  { .start = FILE_START, .end = FILE_START },
};

static const EmberCodeRange *
find_code (gpointer data, guint64 address)
{
  for (gsize i = 0; i < G_N_ELEMENTS (ranges); i++)
    if (address >= ranges[i].start && address < ranges[i].end)
      return &ranges[i];
  return NULL;
}

static gboolean
evaluate (const Dwarf_Op *ops, gsize n_ops, guint64 *result)
{
  static const guint64 stack[] = { 0x1122334455667788 };
  EmberState state = { &ember_arch_x86_64, .stack = (const guint8 *) stack,
                       .stack_size = sizeof stack, .stack_start = STACK };

  ember_state_set (&state, state.arch->sp, STACK);
  return ember_expression_evaluate (ops, n_ops, &state, NULL, result);
}

#define EVALUATE(result, ...) \
  evaluate ((Dwarf_Op[]){ __VA_ARGS__ }, G_N_ELEMENTS (((Dwarf_Op[]){ __VA_ARGS__ })), result)
#define OP(name, ...)                 \
  {                                   \
    .atom = DW_OP_##name, __VA_ARGS__ \
  }

static void
test_expressions (void)
{
  guint64 value;

  g_assert_true (EVALUATE (&value, OP (breg7), OP (deref_size, .number = 2)));
  g_assert_cmphex (value, ==, 0x7788);
  g_assert_true (
      EVALUATE (&value, OP (lit1), OP (lit2), OP (lit7), OP (rot), OP (minus), OP (mul)));
  g_assert_cmpint (value, ==, -7);
  g_assert_true (
      EVALUATE (&value, OP (const8s, .number = G_MININT64), OP (const1s, .number = -1), OP (div)));
  g_assert_cmpint (value, ==, G_MININT64);
  /* Counts down from 5. */
  g_assert_true (EVALUATE (&value, OP (lit5), OP (lit1, .offset = 1), OP (minus, .offset = 2),
                           OP (dup, .offset = 3), OP (bra, .offset = 4, .number = -6)));
  g_assert_cmpint (value, ==, 0);
}

static void
test_bad_expressions (void)
{
  guint64 value;

  g_assert_false (EVALUATE (&value, OP (plus)));
  g_assert_false (EVALUATE (&value, OP (lit1), OP (lit0), OP (div)));
  g_assert_false (EVALUATE (&value, OP (breg3)));
  g_assert_false (EVALUATE (&value, OP (breg7, .number = 1), OP (deref)));
  g_assert_false (EVALUATE (&value, OP (call_frame_cfa)));
  g_assert_false (EVALUATE (&value, OP (skip, .number = -3)));
  g_assert_false (EVALUATE (&value, OP (lit1), OP (skip, .offset = 1, .number = -4)));
}

/* Generated code, four frame records deep; the last leads nowhere. */
static const guint64 records[] = { STACK + 16, JIT + 1, STACK + 32, JIT + 2,
                                   STACK + 48, JIT + 3, 0,          0 };
static const guint64 chain[] = { JIT, JIT + 1, JIT + 2, JIT + 3 };
static const guint64 at_first_record[] = { STACK, STACK, JIT };

static void
assert_cut (EmberUnwindInput input, gsize room, EmberUnwindStop reason, gsize depth)
{
  EmberUnwindFrame frames[8];
  gsize n_frames;

  input.register_mask = BP_SP_IP;
  input.registers = input.registers != NULL ? input.registers : at_first_record;
  input.stack = (const guint8 *) records;
  input.chain = chain;
  g_assert_cmpint (ember_unwind (&input, find_code, NULL, frames, room, &n_frames), ==, reason);
  g_assert_cmpuint (n_frames, ==, depth);
  for (gsize i = 1; i < n_frames; i++)
    g_assert_cmphex (frames[i].address, ==, chain[i] - 1);
}

static void
test_reasons (void)
{
  EmberUnwindInput input = { .stack_size = sizeof records, .stack_limit = 4096 };

  /* A null frame pointer is no root: any code may have left it. */
  assert_cut (input, 8, EMBER_UNWIND_NO_RULE, 4);
  assert_cut (input, 2, EMBER_UNWIND_TOO_DEEP, 2);
  input.stack_size = 16;
  assert_cut (input, 8, EMBER_UNWIND_COPY_GAP, 2);
  input.chain_length = 4;
  assert_cut (input, 8, EMBER_UNWIND_COPY_GAP, 4);
  input.stack_size = input.stack_limit = 0;
  assert_cut (input, 8, EMBER_UNWIND_CHAIN_BROKE, 4);
  input.chain_full = TRUE;
  assert_cut (input, 8, EMBER_UNWIND_TOO_DEEP, 4);
  input.stack_limit = 4096;
  input.registers = (guint64[]){ STACK, STACK, UNREADABLE };
  assert_cut (input, 8, EMBER_UNWIND_NO_FILE, 1);
  input.registers = (guint64[]){ STACK, STACK, 0 };
  assert_cut (input, 8, EMBER_UNWIND_NO_FILE, 1);
}

static guint64
random_word (guint64 file_size)
{
  switch (g_test_rand_int_range (0, 5)) {
  case 0:
    return (guint64) (guint32) g_test_rand_int () << 32 | (guint32) g_test_rand_int ();
  case 1:
    return STACK + 8 * g_test_rand_int_range (-4, 132);
  case 2:
    return JIT + g_test_rand_int_range (0, 0x1000);
  default:
    return FILE_START + g_test_rand_int_range (0, (gint32) file_size);
  }
}

static void
unwind_nonsense (EmberArch arch, EmberBinary *binary)
{
  guint64 size = ember_binary_get_size (binary), registers[33], stack[128], links[16];
  EmberUnwindFrame frames[32];
  gsize n_frames;

  ranges[2] =
      (EmberCodeRange){ FILE_START, FILE_START + size, 0, ember_unwind_table_new (binary), FALSE };
  for (guint round = 0; round < 200; round++) {
    for (gsize i = 0; i < G_N_ELEMENTS (stack); i++)
      registers[i % G_N_ELEMENTS (registers)] = links[i % G_N_ELEMENTS (links)] = stack[i] =
          random_word (size);
    registers[arch == EMBER_ARCH_ARM64 ? 31 : 7] = STACK;

    EmberUnwindInput input = { arch,
                               G_MAXUINT64 >> 31,
                               registers,
                               (const guint8 *) stack,
                               g_test_rand_int_range (0, sizeof stack),
                               4096,
                               links,
                               G_N_ELEMENTS (links),
                               FALSE };
    ember_unwind (&input, find_code, NULL, frames, G_N_ELEMENTS (frames), &n_frames);
    for (gsize i = 1; i < n_frames; i++)
      g_assert_true (frames[i].range == find_code (NULL, frames[i].address));
  }
  g_clear_pointer (&ranges[2].table, ember_unwind_table_free);
}

#ifdef __SANITIZE_ADDRESS__
/* libelf 0.188 loses its copy of the section names in some damaged files. */
const char *
__lsan_default_suppressions (void)
{
  return "leak:libelf.so\n";
}
#endif

/* The vDSO is small, so that damage is sure to hit its tables and its code. */
static void
test_nonsense (void)
{
  static const guint16 machines[] = {
    [EMBER_ARCH_X86_64] = EM_X86_64, [EMBER_ARCH_X86] = EM_386, [EMBER_ARCH_ARM64] = EM_AARCH64
  };
  g_autoptr (EmberBinary) vdso = ember_binary_new_vdso (NULL);
  gsize size = ember_binary_get_size (vdso);

  for (guint round = 0; round < (g_test_thorough () ? 300 : 30); round++) {
    guint8 *bytes = g_malloc (size);
    g_autoptr (GBytes) image = g_bytes_new_take (bytes, size);
    EmberArch arch = round % G_N_ELEMENTS (machines);

    ember_binary_read (vdso, 0, bytes, size);
    ((Elf64_Ehdr *) bytes)->e_machine = machines[arch];
    for (guint i = 0; i < round % 30 * 4; i++)
      bytes[g_test_rand_int_range (EI_NIDENT, (gint32) size)] = (guint8) g_test_rand_int ();

    g_autoptr (EmberBinary) damaged = ember_binary_new_from_bytes (image, "damaged", NULL);
    if (damaged != NULL)
      unwind_nonsense (arch, damaged);
  }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/unwind/expressions", test_expressions);
  g_test_add_func ("/unwind/bad-expressions", test_bad_expressions);
  g_test_add_func ("/unwind/reasons", test_reasons);
  g_test_add_func ("/unwind/nonsense", test_nonsense);
  return g_test_run ();
}
