/* arm64. The few instructions that matter are told by their bits: Capstone 4 predates pointer
 * authentication, and would stop at every function that uses it. */
#include "unwind/arch.h"

enum {
  X0 = 0,
  X16 = 16,
  X17 = 17,
  FP = 29,
  LR = 30,
  SP = 31, /* in an instruction, 31 may also be the zero register */
  PC = 32,
};

#define NOP 0xd503201fU
#define BTI_C 0xd503245fU
#define MOV_X8_RT_SIGRETURN 0xd2801168U
#define SVC_0 0xd4000001U
#define PLT_HEAD_PUSH 0xa9bf7bf0U /* stp x16, x30, [sp, #-16]! */

/* A siginfo_t, the start of a ucontext_t and the fault address precede x0 to x30, sp and pc. */
#define SIGNAL_REGISTERS_OFFSET (128 + 176 + 8)

static guint
bits (guint32 word, guint first, guint count)
{
  return word >> first & ((1U << count) - 1);
}

static gint64
signed_bits (guint32 word, guint first, guint count)
{
  gint64 sign = G_GINT64_CONSTANT (1) << (count - 1);

  return ((gint64) bits (word, first, count) ^ sign) - sign;
}

static gboolean
is_direct_call (guint32 word)
{
  return (word & 0xfc000000) == 0x94000000;
}

/* blr, with or without authentication. */
static gboolean
is_indirect_call (guint32 word)
{
  return (word & 0xfefff000) == 0xd63f0000;
}

static guint64
relative (guint64 address, guint32 word, guint first, guint count)
{
  return address + (guint64) (signed_bits (word, first, count) * 4);
}

static gboolean
describe_flow (EmberCodeView code, guint32 word, EmberInstruction *out)
{
  guint reg = bits (word, 5, 5);

  if ((word & 0x7c000000) == 0x14000000) { /* b, bl */
    out->flow = is_direct_call (word) ? EMBER_FLOW_CALL : EMBER_FLOW_JUMP;
    out->target = relative (code.address, word, 0, 26);
  } else if ((word & 0xff000000) == 0x54000000 || (word & 0x7e000000) == 0x34000000) {
    out->flow = EMBER_FLOW_BRANCH; /* b.cond, cbz, cbnz */
    out->target = relative (code.address, word, 5, 19);
  } else if ((word & 0x7e000000) == 0x36000000) {
    out->flow = EMBER_FLOW_BRANCH; /* tbz, tbnz */
    out->target = relative (code.address, word, 5, 14);
  } else if (is_indirect_call (word)) {
    out->flow = EMBER_FLOW_CALL;
  } else if ((word & 0xfffff000) == 0xd65f0000) { /* ret; retaa and retab name register 31 */
    out->flow = EMBER_FLOW_RETURN;
    ember_instruction_add (out, (EmberEffect){ EMBER_EFFECT_SET, PC, reg == SP ? LR : reg, 0 });
  } else if ((word & 0xfffffc1f) == 0xd61f0000 && (reg == X16 || reg == X17)) {
    /* The resolver pops what the head of the PLT pushed. */
    gint64 pushed = ember_read_le32 (code.at - 16) == PLT_HEAD_PUSH ? 16 : 0;
    out->flow = EMBER_FLOW_TAIL_CALL;
    ember_instruction_add (out, (EmberEffect){ EMBER_EFFECT_SET, SP, SP, pushed });
    ember_instruction_add (out, (EmberEffect){ EMBER_EFFECT_SET, PC, LR, 0 });
  } else if ((word & 0xfe000000) == 0xd6000000 || (word & 0xffe00000) == 0xd4200000 ||
             word >> 16 == 0) {
    out->flow = EMBER_FLOW_END; /* br, brk, udf */
  } else {
    return FALSE;
  }
  return TRUE;
}

static void
add_transfer (EmberInstruction *out, gboolean loads, guint reg, guint base, gint64 offset)
{
  if (!loads)
    ember_instruction_add (out, (EmberEffect){ EMBER_EFFECT_STORE,
                                               reg == SP ? EMBER_NO_REGISTER : reg, base, offset });
  else if (reg != SP)
    ember_instruction_add (out, (EmberEffect){ EMBER_EFFECT_LOAD, reg, base, offset });
}

static void
clobber (EmberInstruction *out, guint reg)
{
  if (reg != SP)
    out->clobbered |= EMBER_REGISTER_BIT (reg);
}

static void
describe_memory (guint32 word, EmberInstruction *out)
{
  guint reg = bits (word, 0, 5), base = bits (word, 5, 5), size = bits (word, 30, 2);
  gboolean pair = (word & 0x3a000000) == 0x28000000, vector = bits (word, 26, 1) != 0;
  gboolean loads = bits (word, 22, pair ? 1 : 2) != 0;
  gboolean whole = !vector && (pair ? size == 2 : size == 3 && bits (word, 23, 1) == 0);
  guint indexing = 0; /* 1 adds to the base afterwards, 3 beforehand */
  gint64 offset = 0;

  if (pair) {
    indexing = bits (word, 23, 2);
    offset = signed_bits (word, 15, 7) * (4 << (vector ? size : size / 2));
  } else if ((word & 0x3b200000) == 0x38000000) {
    indexing = bits (word, 10, 2);
    offset = signed_bits (word, 12, 9);
  } else if ((word & 0x3b000000) == 0x39000000) {
    offset = bits (word, 10, 12) << size;
  } else {
    whole = FALSE;
    loads = TRUE;
    if ((word & 0xbe800000) == 0x0c800000) /* vector structures, with write-back */
      out->clobbered |= EMBER_REGISTER_BIT (base);
  }

  if (whole) {
    add_transfer (out, loads, reg, base, indexing == 1 ? 0 : offset);
    if (pair)
      add_transfer (out, loads, bits (word, 10, 5), base, (indexing == 1 ? 0 : offset) + 8);
  } else if (loads && !vector) {
    clobber (out, reg);
    if (pair)
      clobber (out, bits (word, 10, 5));
  }
  if (indexing % 2 == 1)
    ember_instruction_add (out, (EmberEffect){ EMBER_EFFECT_SET, base, base, offset });
}

static void
decode (gpointer *decoder, EmberCodeView code, EmberInstruction *out)
{
  guint32 word = ember_read_le32 (code.at);
  guint reg = bits (word, 0, 5);

  *out = (EmberInstruction){ .size = 4,
                             .flow = word == NOP || word == BTI_C ? EMBER_FLOW_PADDING
                                                                  : EMBER_FLOW_NEXT };
  if (describe_flow (code, word, out))
    return;

  if ((word & 0x0a000000) == 0x08000000) {
    describe_memory (word, out);
  } else if ((word & 0xbf800000) == 0x91000000) { /* add and sub of a constant; mov with sp */
    gint64 amount = (gint64) bits (word, 10, 12) << (12 * bits (word, 22, 1));
    ember_instruction_add (out, (EmberEffect){ EMBER_EFFECT_SET, reg, bits (word, 5, 5),
                                               bits (word, 30, 1) != 0 ? -amount : amount });
  } else if ((word & 0xffe0ffe0) == 0xaa0003e0 && reg != SP && bits (word, 16, 5) != SP) { /* mov */
    ember_instruction_add (out, (EmberEffect){ EMBER_EFFECT_SET, reg, bits (word, 16, 5), 0 });
  } else if ((word & 0xbfe00000) == 0x8b200000 || (word & 0xff800000) == 0x92000000) {
    out->clobbered = EMBER_REGISTER_BIT (reg); /* add and sub of a register, and: these reach sp */
  } else if ((word & 0x0e000000) != 0x0e000000) {
    /* Vector arithmetic is left out: it seldom writes a general register, and never a frame's. */
    clobber (out, reg);
  }
}

static gboolean
follows_call (EmberCodeView code, EmberCall *call)
{
  guint32 word = ember_read_le32 (code.at - 4);

  *call =
      (EmberCall){ .target = is_direct_call (word) ? relative (code.address - 4, word, 0, 26) : 0 };
  return code.address % 4 == 0 && (is_direct_call (word) || is_indirect_call (word));
}

static gboolean
match_trampoline (EmberCodeView code, EmberRule *rule)
{
  for (const guint8 *start = code.at - 4; start <= code.at; start += 4)
    if (ember_read_le32 (start) == MOV_X8_RT_SIGRETURN && ember_read_le32 (start + 4) == SVC_0) {
      ember_rule_begin (rule, SP, SIGNAL_REGISTERS_OFFSET);
      rule->flags = EMBER_RULE_INTERRUPTS;
      for (guint reg = X0; reg <= PC; reg++)
        ember_rule_add (rule, reg, EMBER_RECOVER_AT_CFA, (gint32) reg * 8);
      return TRUE;
    }
  return FALSE;
}

static const guint8 from_perf[] = { 0,  1,  2,  3,  4,  5,  6,  7,  8,  9,  10,
                                    11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21,
                                    22, 23, 24, 25, 26, 27, 28, FP, LR, SP, PC };

const EmberArchInfo ember_arch_arm64 = {
  .machine = EM_AARCH64,
  .word_size = 8,
  .sp = SP,
  .fp = FP,
  .pc = PC,
  .return_column = LR,
  .result = X0,
  .callee_saved = EMBER_REGISTER_BIT (LR) - EMBER_REGISTER_BIT (19),
  .from_perf = from_perf,
  .n_perf_registers = G_N_ELEMENTS (from_perf),
  /* A sample does not say which of these its kernel was built for. */
  .address_bits = (const guint8[]){ 52, 48, 47, 42, 39, 0 },
  .decode = decode,
  .follows_call = follows_call,
  .match_trampoline = match_trampoline,
  .system_call_size = 4,
};
