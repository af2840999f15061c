/* x86-64 and 32-bit x86, which share an instruction set. */
#include "binary/decoder.h"
#include "unwind/arch.h"

/* clang-format off */
enum { RAX, RDX, RCX, RBX, RSI, RDI, RBP, RSP, R8, R9, R10, R11, R12, R13, R14, R15, RIP };
enum { EAX, ECX, EDX, EBX, ESP, EBP, ESI, EDI, EIP };
#define NONE EMBER_NO_REGISTER

/* Flags and six segment registers lie between the instruction pointer and r8. */
static const guint8 from_perf_64[] = { RAX, RBX, RCX, RDX, RSI, RDI, RBP, RSP, RIP,
                                       NONE, NONE, NONE, NONE, NONE, NONE, NONE,
                                       R8, R9, R10, R11, R12, R13, R14, R15 };
static const guint8 from_perf_32[] = { EAX, EBX, ECX, EDX, ESI, EDI, EBP, ESP, EIP };

/* The order of the registers in the kernel's signal context. */
static const guint8 context_64[] = { R8, R9, R10, R11, R12, R13, R14, R15,
                                     RDI, RSI, RBP, RBX, RDX, RAX, RCX, RSP, RIP };
static const guint8 context_32[] = { EDI, ESI, EBP, ESP, EBX, EDX, ECX, EAX, NONE, NONE, EIP };

/* Capstone's names for the parts of each register, in the order of x86-64's DWARF numbers. */
#define NUMBERED(n) { X86_REG_R##n, X86_REG_R##n##D, X86_REG_R##n##W, X86_REG_R##n##B }
static const x86_reg register_names[][5] = {
  { X86_REG_RAX, X86_REG_EAX, X86_REG_AX, X86_REG_AL, X86_REG_AH },
  { X86_REG_RDX, X86_REG_EDX, X86_REG_DX, X86_REG_DL, X86_REG_DH },
  { X86_REG_RCX, X86_REG_ECX, X86_REG_CX, X86_REG_CL, X86_REG_CH },
  { X86_REG_RBX, X86_REG_EBX, X86_REG_BX, X86_REG_BL, X86_REG_BH },
  { X86_REG_RSI, X86_REG_ESI, X86_REG_SI, X86_REG_SIL },
  { X86_REG_RDI, X86_REG_EDI, X86_REG_DI, X86_REG_DIL },
  { X86_REG_RBP, X86_REG_EBP, X86_REG_BP, X86_REG_BPL },
  { X86_REG_RSP, X86_REG_ESP, X86_REG_SP, X86_REG_SPL },
  NUMBERED (8), NUMBERED (9), NUMBERED (10), NUMBERED (11),
  NUMBERED (12), NUMBERED (13), NUMBERED (14), NUMBERED (15),
};
static const guint8 narrow_numbers[] = { EAX, EDX, ECX, EBX, ESI, EDI, EBP, ESP };
/* clang-format on */

typedef struct {
  const EmberArchInfo *arch;
  const EmberCapstone *capstone;
  csh handle;
  cs_insn *decoded; /* NULL if Capstone is missing, or was built without x86 */
} Decoder;

static Decoder *
decoder_new (const EmberArchInfo *arch)
{
  Decoder *decoder = g_new0 (Decoder, 1);
  cs_mode mode = arch->word_size == 8 ? CS_MODE_64 : CS_MODE_32;

  decoder->arch = arch;
  decoder->capstone = ember_capstone_get ();
  if (decoder->capstone != NULL &&
      decoder->capstone->open (CS_ARCH_X86, mode, &decoder->handle) == CS_ERR_OK) {
    decoder->capstone->option (decoder->handle, CS_OPT_DETAIL, CS_OPT_ON);
    decoder->decoded = decoder->capstone->malloc (decoder->handle);
  }
  return decoder;
}

static void
decoder_free (gpointer data)
{
  Decoder *decoder = data;

  if (decoder->decoded != NULL)
    decoder->capstone->free (decoder->decoded, 1);
  if (decoder->capstone != NULL)
    decoder->capstone->close (&decoder->handle);
  g_free (decoder);
}

/* The register of which @name is all or, unless @whole, a part. */
static guint
register_of (const EmberArchInfo *arch, guint name, gboolean whole)
{
  gboolean wide = arch->word_size == 8;
  guint n_registers = wide ? G_N_ELEMENTS (register_names) : G_N_ELEMENTS (narrow_numbers);

  for (guint reg = 0; name != X86_REG_INVALID && reg < n_registers; reg++)
    for (guint part = 0; part < G_N_ELEMENTS (register_names[0]); part++)
      if (register_names[reg][part] == name && (!whole || part == (wide ? 0 : 1)))
        return wide ? reg : narrow_numbers[reg];
  return NONE;
}

static guint
register_operand (const EmberArchInfo *arch, const cs_x86_op *operand)
{
  return operand->type == X86_OP_REG ? register_of (arch, operand->reg, TRUE) : NONE;
}

/* The register in "offset(register)". */
static guint
base_operand (const EmberArchInfo *arch, const cs_x86_op *operand)
{
  if (operand->type != X86_OP_MEM || operand->mem.index != X86_REG_INVALID ||
      operand->mem.segment != X86_REG_INVALID)
    return NONE;
  return register_of (arch, operand->mem.base, TRUE);
}

static void
add_pop (const EmberArchInfo *arch, EmberInstruction *out, guint reg, gint64 extra)
{
  ember_instruction_add (out, (EmberEffect){ EMBER_EFFECT_LOAD, reg, arch->sp, 0 });
  if (reg != arch->sp)
    ember_instruction_add (
        out, (EmberEffect){ EMBER_EFFECT_SET, arch->sp, arch->sp, arch->word_size + extra });
}

/* FALSE if the instruction is none of the few that build and take down frames. */
static gboolean
describe_move (const EmberArchInfo *arch, const cs_insn *decoded, EmberInstruction *out)
{
  const cs_x86_op *to = &decoded->detail->x86.operands[0], *from = to + 1;
  guint reg = register_operand (arch, to);
  gint64 word = arch->word_size;
  EmberEffect effect = { EMBER_EFFECT_SET, reg, NONE, 0 };

  switch (decoded->id) {
  case X86_INS_PUSH:
    ember_instruction_add (out, (EmberEffect){ EMBER_EFFECT_STORE, reg, arch->sp, -word });
    effect = (EmberEffect){ EMBER_EFFECT_SET, arch->sp, arch->sp, -word };
    break;
  case X86_INS_POP:
    if (reg != NONE)
      add_pop (arch, out, reg, 0);
    return reg != NONE;
  case X86_INS_LEAVE:
    ember_instruction_add (out, (EmberEffect){ EMBER_EFFECT_SET, arch->sp, arch->fp, 0 });
    add_pop (arch, out, arch->fp, 0);
    return TRUE;
  case X86_INS_ADD:
  case X86_INS_SUB:
    if (from->type != X86_OP_IMM)
      return FALSE;
    effect.base = reg;
    effect.offset = (gint64) (gint32) from->imm * (decoded->id == X86_INS_ADD ? 1 : -1);
    break;
  case X86_INS_LEA:
    effect = (EmberEffect){ EMBER_EFFECT_SET, reg, base_operand (arch, from), from->mem.disp };
    break;
  case X86_INS_MOV:
    if (to->type == X86_OP_MEM)
      effect = (EmberEffect){ EMBER_EFFECT_STORE, register_operand (arch, from),
                              base_operand (arch, to), to->mem.disp };
    else if (from->type == X86_OP_MEM)
      effect = (EmberEffect){ EMBER_EFFECT_LOAD, reg, base_operand (arch, from), from->mem.disp };
    else
      effect.base = register_operand (arch, from);
    break;
  default:
    return FALSE;
  }

  if (effect.base == NONE || (effect.reg == NONE && effect.kind != EMBER_EFFECT_STORE))
    return FALSE;
  ember_instruction_add (out, effect);
  return TRUE;
}

static void
describe_jump (const EmberArchInfo *arch, EmberCodeView code, const cs_x86_op *to,
               EmberInstruction *out)
{
  if (to->type == X86_OP_IMM) {
    out->flow = EMBER_FLOW_JUMP;
    out->target = (guint64) to->imm;
  } else if (to->type == X86_OP_MEM && to->mem.index == X86_REG_INVALID &&
             (to->mem.base == X86_REG_RIP || to->mem.base == X86_REG_INVALID ||
              to->mem.base == X86_REG_EBX)) {
    /* The head of a PLT pushes from the GOT, and the resolver pops that and the stub's index. */
    gboolean binds = code.at[-6] == 0xff && (code.at[-5] == 0x35 || code.at[-5] == 0xb3);
    gint64 pushed = binds ? 2 * arch->word_size : 0;

    out->flow = EMBER_FLOW_TAIL_CALL;
    ember_instruction_add (out, (EmberEffect){ EMBER_EFFECT_SET, arch->sp, arch->sp, pushed });
    add_pop (arch, out, arch->pc, 0);
  } else {
    out->flow = EMBER_FLOW_END;
  }
}

static void
describe_clobbers (const Decoder *decoder, EmberInstruction *out)
{
  cs_regs read, written;
  guint8 n_read, n_written;

  if (decoder->capstone->regs_access (decoder->handle, decoder->decoded, read, &n_read, written,
                                      &n_written) != 0) {
    out->flow = EMBER_FLOW_END;
    return;
  }
  for (guint i = 0; i < n_written; i++) {
    guint reg = register_of (decoder->arch, written[i], FALSE);
    if (reg != NONE)
      out->clobbered |= EMBER_REGISTER_BIT (reg);
  }
}

static void
decode (const EmberArchInfo *arch, gpointer *data, EmberCodeView code, EmberInstruction *out)
{
  Decoder *decoder = *data != NULL ? *data : (*data = decoder_new (arch));
  cs_insn *decoded = decoder->decoded;
  EmberCodeView cursor = code;
  gsize size = EMBER_CODE_REACH;

  /* Zeros would decode as an addition, but are the filling after the end of the code. */
  *out = (EmberInstruction){ .flow = EMBER_FLOW_END };
  if (decoded == NULL || ember_read_le32 (code.at) == 0 ||
      !decoder->capstone->disasm_iter (decoder->handle, &cursor.at, &size, &cursor.address,
                                       decoded))
    return;

  const cs_x86 *x86 = &decoded->detail->x86;
  guint64 immediate =
      x86->op_count > 0 && x86->operands[0].type == X86_OP_IMM ? (guint64) x86->operands[0].imm : 0;

  out->size = decoded->size;
  switch (decoded->id) {
  case X86_INS_HLT:
  case X86_INS_INT3:
  case X86_INS_UD2:
  case X86_INS_LJMP:
  case X86_INS_RETF:
    return;
  case X86_INS_NOP:
  case X86_INS_ENDBR32:
  case X86_INS_ENDBR64:
    out->flow = EMBER_FLOW_PADDING;
    return;
  case X86_INS_RET:
    out->flow = EMBER_FLOW_RETURN;
    add_pop (arch, out, arch->pc, (gint64) immediate);
    return;
  case X86_INS_JMP:
    describe_jump (arch, code, &x86->operands[0], out);
    return;
  case X86_INS_CALL:
    /* 32-bit code learns its own address by calling the next instruction. */
    if (immediate == cursor.address) {
      gint64 word = arch->word_size;
      out->flow = EMBER_FLOW_NEXT;
      ember_instruction_add (out, (EmberEffect){ EMBER_EFFECT_STORE, NONE, arch->sp, -word });
      ember_instruction_add (out, (EmberEffect){ EMBER_EFFECT_SET, arch->sp, arch->sp, -word });
    } else {
      out->flow = EMBER_FLOW_CALL;
      out->target = immediate;
    }
    return;
  default:
    out->flow = EMBER_FLOW_NEXT;
    if (decoder->capstone->insn_group (decoder->handle, decoded, CS_GRP_JUMP)) {
      out->flow = EMBER_FLOW_BRANCH;
      out->target = immediate;
    } else if (!describe_move (arch, decoded, out)) {
      describe_clobbers (decoder, out);
    }
  }
}

static void
decode_64 (gpointer *decoder, EmberCodeView code, EmberInstruction *out)
{
  decode (&ember_arch_x86_64, decoder, code, out);
}

static void
decode_32 (gpointer *decoder, EmberCodeView code, EmberInstruction *out)
{
  decode (&ember_arch_x86, decoder, code, out);
}

/* The length of "ff /2" from its opcode on, or 0 if @bytes start with something else. */
static guint
indirect_call_size (const guint8 *bytes)
{
  guint mode = bytes[1] >> 6, base = bytes[1] & 7;
  guint n_sib = mode != 3 && base == 4 ? 1 : 0;

  if (bytes[0] != 0xff || (bytes[1] >> 3 & 7) != 2)
    return 0;
  if (n_sib > 0)
    base = bytes[2] & 7;
  return 2 + n_sib + (mode == 1 ? 1 : mode == 2 || (mode == 0 && base == 5) ? 4 : 0);
}

static gboolean
follows_call (EmberCodeView code, EmberCall *call)
{
  gint64 last = (gint32) ember_read_le32 (code.at - 4);

  *call = (EmberCall){ 0 };
  if (code.at[-5] == 0xe8) {
    call->target = code.address + (guint64) last;
    return TRUE;
  }
  for (guint size = 7; size >= 2; size--)
    if (indirect_call_size (code.at - size) == size) {
      call->field_offset = (code.at - size)[1] >> 6 == 2 ? last : 0;
      return TRUE;
    }
  return FALSE;
}

/* Whether the address is @into bytes into the string @bytes. */
#define IS_INTO(code, into, bytes) (memcmp ((code).at - (into), bytes, sizeof (bytes) - 1) == 0)

static gboolean
signal_rule (const EmberArchInfo *arch, gint32 context_offset, EmberRule *rule)
{
  gboolean wide = arch->word_size == 8;
  const guint8 *order = wide ? context_64 : context_32;

  ember_rule_begin (rule, arch->sp, context_offset);
  rule->flags = EMBER_RULE_INTERRUPTS;
  for (guint i = 0; i < (wide ? sizeof context_64 : sizeof context_32); i++)
    if (order[i] != NONE)
      ember_rule_add (rule, order[i], EMBER_RECOVER_AT_CFA, (gint32) (i * arch->word_size));
  return TRUE;
}

static gboolean
root_rule (EmberRule *rule)
{
  *rule = (EmberRule){ .kind = EMBER_RULE_ROOT };
  return TRUE;
}

static gboolean
match_trampoline_64 (EmberCodeView code, EmberRule *rule)
{
  /* mov $__NR_rt_sigreturn, %rax; syscall. The stack pointer is at a ucontext_t. */
  static const char sigreturn[] = "\x48\xc7\xc0\x0f\0\0\0\x0f\x05";
  /* What makecontext() has its function return to: mov %rbx, %rsp; mov (%rsp), %rdi. */
  static const char context[] = "\x48\x89\xdc\x48\x8b\x3c\x24";
  static const char context_with_endbr[] = "\xf3\x0f\x1e\xfa\x48\x89\xdc\x48\x8b\x3c\x24";

  if (IS_INTO (code, 0, sigreturn) || IS_INTO (code, 7, sigreturn))
    return signal_rule (&ember_arch_x86_64, 40, rule);
  if (IS_INTO (code, 0, context) || IS_INTO (code, 0, context_with_endbr))
    return root_rule (rule);
  return FALSE;
}

static gboolean
match_trampoline_32 (EmberCodeView code, EmberRule *rule)
{
  /* pop %eax; mov $__NR_sigreturn, %eax; int $0x80. The signal's number precedes a sigcontext,
   * which starts with four segment registers. */
  static const char sigreturn[] = "\x58\xb8\x77\0\0\0\xcd\x80";
  /* mov $__NR_rt_sigreturn, %eax; int $0x80. Three arguments and a siginfo_t precede a
   * ucontext_t. */
  static const char rt_sigreturn[] = "\xb8\xad\0\0\0\xcd\x80";
  /* What makecontext() has its function return to: lea (%esp,%ebx,4), %esp; cmpl $0, (%esp). */
  static const char context[] = "\x8d\x24\x9c\x83\x3c\x24\x00";

  if (IS_INTO (code, 0, sigreturn))
    return signal_rule (&ember_arch_x86, 4 + 16, rule);
  if (IS_INTO (code, 1, sigreturn) || IS_INTO (code, 6, sigreturn))
    return signal_rule (&ember_arch_x86, 16, rule);
  if (IS_INTO (code, 0, rt_sigreturn) || IS_INTO (code, 5, rt_sigreturn))
    return signal_rule (&ember_arch_x86, 12 + 128 + 20 + 16, rule);
  if (IS_INTO (code, 0, context))
    return root_rule (rule);
  return FALSE;
}

#define BIT EMBER_REGISTER_BIT

const EmberArchInfo ember_arch_x86_64 = {
  .machine = EM_X86_64,
  .word_size = 8,
  .sp = RSP,
  .fp = RBP,
  .pc = RIP,
  .return_column = RIP,
  .result = RAX,
  .callee_saved = BIT (RBX) | BIT (RBP) | BIT (R12) | BIT (R13) | BIT (R14) | BIT (R15),
  .from_perf = from_perf_64,
  .n_perf_registers = G_N_ELEMENTS (from_perf_64),
  .address_bits = (const guint8[]){ 64, 0 },
  .decode = decode_64,
  .free_decoder = decoder_free,
  .follows_call = follows_call,
  .match_trampoline = match_trampoline_64,
  .system_call_size = 2,
};

const EmberArchInfo ember_arch_x86 = {
  .machine = EM_386,
  .word_size = 4,
  .sp = ESP,
  .fp = EBP,
  .pc = EIP,
  .return_column = EIP,
  .result = EAX,
  .callee_saved = BIT (EBX) | BIT (EBP) | BIT (ESI) | BIT (EDI),
  .from_perf = from_perf_32,
  .n_perf_registers = G_N_ELEMENTS (from_perf_32),
  .address_bits = (const guint8[]){ 32, 0 },
  .decode = decode_32,
  .free_decoder = decoder_free,
  .follows_call = follows_call,
  .match_trampoline = match_trampoline_32,
  .system_call_size = 2,
};
