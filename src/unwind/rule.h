/* How to get from a frame to its caller. Call frame information, Go's tables and the tracing of
 * machine code all yield this one form. Register numbers are DWARF's. */
#pragma once

#include <elfutils/libdw.h>
#include <glib.h>

#define EMBER_MAX_REGISTERS 33
#define EMBER_REGISTER_BIT(reg) (G_GUINT64_CONSTANT (1) << (reg))

typedef enum {
  EMBER_RECOVER_AT_CFA,        /* the word at CFA + offset */
  EMBER_RECOVER_CFA,           /* CFA + offset */
  EMBER_RECOVER_REGISTER,      /* the register base + offset */
  EMBER_RECOVER_AT_EXPRESSION, /* the word at the address that ops yield */
  EMBER_RECOVER_EXPRESSION,    /* what ops yield */
  EMBER_RECOVER_LINK,          /* the word at CFA + offset if the register points there */
  EMBER_RECOVER_LOST,
} EmberRecover;

typedef struct {
  guint8 reg;
  guint8 how; /* EmberRecover */
  guint8 base;
  guint8 n_ops;
  gint32 offset;
  const Dwarf_Op *ops; /* libdw's, for as long as the table lives */
} EmberRecovery;

typedef enum {
  EMBER_RULE_NONE,   /* nothing is known about this code */
  EMBER_RULE_OPAQUE, /* it is known that neither the stack nor the frame pointer leads on */
  EMBER_RULE_STEP,
  EMBER_RULE_ROOT,
} EmberRuleKind;

typedef enum {
  /* The caller was interrupted, as by a signal: its pc is not a return address. */
  EMBER_RULE_INTERRUPTS = 1 << 0,
  /* The caller's frame pointer is saved right below the return address. */
  EMBER_RULE_FRAMED = 1 << 1,
  /* Derived from the machine code, where there is no table. */
  EMBER_RULE_TRACED = 1 << 2,
  /* Just after clone(): a root in the child, where the call returned 0. */
  EMBER_RULE_ROOT_IN_CHILD = 1 << 3,

  /* These describe a return address itself. */
  EMBER_RULE_NO_CALL = 1 << 4, /* nothing can return here: the word was something else */
  EMBER_RULE_PLANTED = 1 << 5, /* put on the stack by hand; the code starts here */

  /* Of a 64-bit caller: the CFA is a register plus an offset, and all else lies just below it. */
  EMBER_RULE_PLAIN = 1 << 6,
} EmberRuleFlags;

/* Zeroed before it is filled, so that equal rules are equal bytes. A table stores only
 * ember_rule_size() of them. */
typedef struct {
  guint8 kind;  /* EmberRuleKind */
  guint8 flags; /* EmberRuleFlags */
  guint8 n_saved;
  guint8 padding;
  guint32 reach;     /* if it is PLAIN, how far below the CFA its lowest slot is */
  EmberRecovery cfa; /* by REGISTER or EXPRESSION */
  /* The pc is always here. Unless they are too, the caller's stack pointer is the CFA, and its
   * callee-saved registers are unchanged. */
  EmberRecovery saved[EMBER_MAX_REGISTERS];
} EmberRule;

static inline gsize
ember_rule_size (const EmberRule *rule)
{
  return G_STRUCT_OFFSET (EmberRule, saved) + rule->n_saved * sizeof (EmberRecovery);
}

/* Starts a STEP rule whose CFA is the register @base + @offset. */
static inline void
ember_rule_begin (EmberRule *rule, guint base, gint32 offset)
{
  *rule = (EmberRule){
    .kind = EMBER_RULE_STEP,
    .cfa = { .how = EMBER_RECOVER_REGISTER, .base = (guint8) base, .offset = offset },
  };
}

/* At most once for each register. */
static inline EmberRecovery *
ember_rule_add (EmberRule *rule, guint reg, EmberRecover how, gint32 offset)
{
  EmberRecovery *saved = &rule->saved[rule->n_saved++];

  *saved = (EmberRecovery){ .reg = (guint8) reg, .how = (guint8) how, .offset = offset };
  return saved;
}

static inline const EmberRecovery *
ember_rule_find (const EmberRule *rule, guint reg)
{
  for (guint i = 0; i < rule->n_saved; i++)
    if (rule->saved[i].reg == reg)
      return &rule->saved[i];
  return NULL;
}
