#include "unwind/expression.h"

#include <dwarf.h>

#define MAX_DEPTH 32
#define MAX_STEPS 1024
#define BRANCH_SIZE 3

typedef struct {
  EmberState *state;
  guint64 values[MAX_DEPTH];
  guint depth;
  gboolean failed;
} Machine;

static void
push (Machine *machine, guint64 value)
{
  if (machine->depth == MAX_DEPTH)
    machine->failed = TRUE;
  else
    machine->values[machine->depth++] = ember_state_wrap (machine->state, value);
}

static guint64
pick (Machine *machine, guint64 index)
{
  if (index < machine->depth)
    return machine->values[machine->depth - 1 - index];
  machine->failed = TRUE;
  return 0;
}

static guint64
pop (Machine *machine)
{
  guint64 value = pick (machine, 0);

  machine->depth -= machine->depth > 0 ? 1 : 0;
  return value;
}

static gint64
as_signed (const Machine *machine, guint64 value)
{
  return machine->state->arch->word_size == 4 ? (gint32) value : (gint64) value;
}

static void
push_register (Machine *machine, guint64 reg, guint64 offset)
{
  guint64 value = 0;

  machine->failed |= !ember_state_get (machine->state, reg, &value);
  push (machine, value + offset);
}

static void
dereference (Machine *machine, guint64 size)
{
  guint64 word = 0;

  machine->failed |= !ember_state_read (machine->state, pop (machine), &word);
  push (machine, size < 8 ? word & ((G_GUINT64_CONSTANT (1) << size * 8) - 1) : word);
}

static guint64
combine (Machine *machine, guint atom, guint64 a, guint64 b)
{
  gint64 signed_a = as_signed (machine, a), signed_b = as_signed (machine, b);

  switch (atom) {
  case DW_OP_plus:
    return a + b;
  case DW_OP_minus:
    return a - b;
  case DW_OP_mul:
    return a * b;
  case DW_OP_div:
    if (b == 0)
      break;
    return signed_b == -1 ? -a : (guint64) (signed_a / signed_b);
  case DW_OP_mod:
    if (b == 0)
      break;
    return a % b;
  case DW_OP_and:
    return a & b;
  case DW_OP_or:
    return a | b;
  case DW_OP_xor:
    return a ^ b;
  case DW_OP_shl:
    return b < 64 ? a << b : 0;
  case DW_OP_shr:
    return b < 64 ? a >> b : 0;
  case DW_OP_shra:
    return (guint64) (signed_a >> MIN (b, 63));
  case DW_OP_eq:
    return a == b;
  case DW_OP_ne:
    return a != b;
  case DW_OP_lt:
    return signed_a < signed_b;
  case DW_OP_le:
    return signed_a <= signed_b;
  case DW_OP_gt:
    return signed_a > signed_b;
  case DW_OP_ge:
    return signed_a >= signed_b;
  default:
    break;
  }
  machine->failed = TRUE;
  return 0;
}

/* Moves the top value down by @places. */
static void
bury (Machine *machine, guint places)
{
  guint64 top = pick (machine, 0);

  pick (machine, places);
  if (machine->failed)
    return;

  guint64 *place = &machine->values[machine->depth - 1 - places];
  memmove (place + 1, place, places * sizeof *place);
  *place = top;
}

static void
execute (Machine *machine, const Dwarf_Op *op, const guint64 *cfa)
{
  guint64 top;

  switch (op->atom) {
  case DW_OP_lit0 ... DW_OP_lit31:
    push (machine, op->atom - (guint) DW_OP_lit0);
    break;
  case DW_OP_const1u ... DW_OP_consts:
    push (machine, op->number);
    break;
  case DW_OP_breg0 ... DW_OP_breg31:
    push_register (machine, op->atom - (guint) DW_OP_breg0, op->number);
    break;
  case DW_OP_bregx:
    push_register (machine, op->number, op->number2);
    break;
  case DW_OP_call_frame_cfa:
    machine->failed |= cfa == NULL;
    push (machine, cfa != NULL ? *cfa : 0);
    break;
  case DW_OP_deref:
    dereference (machine, 8);
    break;
  case DW_OP_deref_size:
    dereference (machine, op->number);
    break;
  case DW_OP_dup:
    push (machine, pick (machine, 0));
    break;
  case DW_OP_over:
    push (machine, pick (machine, 1));
    break;
  case DW_OP_pick:
    push (machine, pick (machine, op->number));
    break;
  case DW_OP_drop:
    pop (machine);
    break;
  case DW_OP_swap:
    bury (machine, 1);
    break;
  case DW_OP_rot:
    bury (machine, 2);
    break;
  case DW_OP_plus_uconst:
    push (machine, pop (machine) + op->number);
    break;
  case DW_OP_neg:
    push (machine, -pop (machine));
    break;
  case DW_OP_not:
    push (machine, ~pop (machine));
    break;
  case DW_OP_abs:
    top = pop (machine);
    push (machine, as_signed (machine, top) < 0 ? -top : top);
    break;
  case DW_OP_nop:
    break;
  default:
    top = pop (machine);
    push (machine, combine (machine, op->atom, pop (machine), top));
  }
}

/* The index of the operation that @branch leads to: @n_ops if it leaves the expression. */
static gsize
find_target (Machine *machine, const Dwarf_Op *ops, gsize n_ops, const Dwarf_Op *branch)
{
  Dwarf_Word target = branch->offset + BRANCH_SIZE + (Dwarf_Word) (gint16) branch->number;

  for (gsize i = 0; i < n_ops; i++)
    if (ops[i].offset == target && ops[i].atom != DW_OP_call_frame_cfa)
      return i;
  machine->failed |= (gint64) target < (gint64) ops[n_ops - 1].offset;
  return n_ops;
}

gboolean
ember_expression_evaluate (const Dwarf_Op *ops, gsize n_ops, EmberState *state, const guint64 *cfa,
                           guint64 *result)
{
  Machine machine = { .state = state };
  gsize next = 0;

  for (guint steps = 0; next < n_ops && !machine.failed; steps++) {
    const Dwarf_Op *op = &ops[next++];

    if (steps == MAX_STEPS)
      return FALSE;
    if (op->atom != DW_OP_skip && op->atom != DW_OP_bra)
      execute (&machine, op, cfa);
    else if (op->atom == DW_OP_skip || pop (&machine) != 0)
      next = find_target (&machine, ops, n_ops, op);
  }
  *result = pop (&machine);
  return !machine.failed;
}
