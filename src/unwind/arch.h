/* All that differs between architectures. Each is compiled on every host. */
#pragma once

#include "unwind/rule.h"
#include "unwind/unwind.h"

#define EMBER_NO_REGISTER 0xff

/* Machine code around one address, with zeros where the file has none. */
#define EMBER_CODE_REACH 16
typedef struct {
  guint64 address;
  const guint8 *at; /* EMBER_CODE_REACH bytes are readable before and from here */
} EmberCodeView;

typedef enum {
  EMBER_FLOW_NEXT,
  EMBER_FLOW_PADDING, /* also goes on, but may be what lies between two functions */
  EMBER_FLOW_CALL,
  EMBER_FLOW_BRANCH, /* to the target, or on */
  EMBER_FLOW_JUMP,
  EMBER_FLOW_RETURN,
  EMBER_FLOW_TAIL_CALL, /* through the GOT; its effects are those of the callee's return */
  EMBER_FLOW_END,       /* a computed jump, a trap, or no instruction */
} EmberFlow;

static inline gboolean
ember_flow_is_straight (EmberFlow flow)
{
  return flow == EMBER_FLOW_NEXT || flow == EMBER_FLOW_PADDING;
}

typedef struct {
  enum {
    EMBER_EFFECT_SET,   /* reg = base + offset */
    EMBER_EFFECT_LOAD,  /* reg = the word at base + offset */
    EMBER_EFFECT_STORE, /* the word at base + offset = reg, which may be EMBER_NO_REGISTER */
  } kind;
  guint reg;
  guint base;
  gint64 offset;
} EmberEffect;

/* One instruction, as far as it bears on the stack. A return sets the pc register. */
typedef struct {
  guint size;
  EmberFlow flow;
  guint64 target; /* 0 if it is not in the instruction */
  guint n_effects;
  EmberEffect effects[3]; /* in order */
  guint64 clobbered;      /* the registers that it changes in any other way */
} EmberInstruction;

/* The call that ends at some address. */
typedef struct {
  guint64 target;      /* of a direct call, or 0 */
  gint64 field_offset; /* of "call *offset(reg)", or 0 */
} EmberCall;

typedef struct {
  guint machine; /* EM_… */
  guint word_size;
  guint sp, fp, pc;
  guint return_column; /* the link register, or the pc where calls push their return address */
  guint result;
  guint64 callee_saved;
  /* DWARF's number for each of perf's registers. */
  const guint8 *from_perf;
  guint n_perf_registers;
  /* The widths that an address may have, widest first and ended by 0. Above them is a signature. */
  const guint8 *address_bits;

  /* @decoder starts as NULL, and is given to @free_decoder in the end if it is no longer. */
  void (*decode) (gpointer *decoder, EmberCodeView code, EmberInstruction *instruction);
  GDestroyNotify free_decoder;
  gboolean (*follows_call) (EmberCodeView code, EmberCall *call);
  /* Knows the signal and context trampolines that have no sound call frame information. */
  gboolean (*match_trampoline) (EmberCodeView code, EmberRule *rule);
  guint system_call_size;
} EmberArchInfo;

extern const EmberArchInfo ember_arch_x86_64, ember_arch_x86, ember_arch_arm64;

static inline void
ember_instruction_add (EmberInstruction *instruction, EmberEffect effect)
{
  instruction->effects[instruction->n_effects++] = effect;
}

static inline guint32
ember_read_le32 (const guint8 *bytes)
{
  guint32 value;

  memcpy (&value, bytes, sizeof value);
  return GUINT32_FROM_LE (value);
}

static inline guint64
ember_read_word (const guint8 *bytes, guint word_size)
{
  guint64 low = ember_read_le32 (bytes);

  return word_size == 4 ? low : low | (guint64) ember_read_le32 (bytes + 4) << 32;
}
