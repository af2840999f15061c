/* The code is run on symbolic values, one path at a time. Every path of a sound function agrees
 * about the frame, so the first that reaches a return will do. */
#include "unwind/trace.h"

#define MAX_INSTRUCTIONS 4096
#define MAX_WAITING_PATHS 64
#define MAX_STORES 24
#define MAX_OFFSET (1 << 28)

/* In terms of the registers and memory as they were where the trace began. */
typedef struct {
  enum {
    UNKNOWN,
    SUM,    /* base + offset */
    WORD_AT /* the word at base + offset */
  } kind;
  guint base;
  gint32 offset;
} Value;

typedef struct {
  Value address;
  Value value;
} Store;

typedef struct {
  guint64 address;
  Value registers[EMBER_MAX_REGISTERS];
  Store stores[MAX_STORES];
  guint n_stores;

  /* A call that never returns leads the path on into the next function. That shows when the path,
   * having passed padding or made a frame, returns with the stack as it was at the call. */
  Value sp_at_call;
  gboolean maybe_strayed;
} Path;

static gboolean
is_same (Value a, Value b)
{
  return a.kind != UNKNOWN && a.kind == b.kind && a.base == b.base && a.offset == b.offset;
}

static Value
add (Value value, gint64 offset)
{
  if (offset == 0)
    return value;
  if (value.kind != SUM || offset < -MAX_OFFSET || offset > MAX_OFFSET ||
      ABS (value.offset + offset) > MAX_OFFSET)
    return (Value){ .kind = UNKNOWN };
  return (Value){ SUM, value.base, (gint32) (value.offset + offset) };
}

static Store *
find_store (Path *path, Value address)
{
  for (guint i = 0; i < path->n_stores; i++)
    if (is_same (path->stores[i].address, address))
      return &path->stores[i];
  return NULL;
}

static Value
load (Path *path, Value address)
{
  if (address.kind != SUM)
    return (Value){ .kind = UNKNOWN };

  const Store *store = find_store (path, address);
  return store != NULL ? store->value : (Value){ WORD_AT, address.base, address.offset };
}

/* Once the list is full, further stores go unnoticed: a function saves its registers first, and
 * what it then writes are its variables. */
static void
store (const EmberArchInfo *arch, Path *path, Value address, Value value)
{
  Store *slot = find_store (path, address);

  if (slot == NULL && address.kind == SUM && path->n_stores < MAX_STORES &&
      (address.base == arch->sp || address.base == arch->fp ||
       address.base == path->registers[arch->sp].base))
    slot = &path->stores[path->n_stores++];
  if (slot != NULL)
    *slot = (Store){ address, value };
}

static void
forget (Path *path, guint64 registers)
{
  for (guint reg = 0; reg < EMBER_MAX_REGISTERS; reg++)
    if (registers & EMBER_REGISTER_BIT (reg))
      path->registers[reg].kind = UNKNOWN;
}

static void
pass_call (const EmberArchInfo *arch, Path *path)
{
  forget (path, ~(arch->callee_saved | EMBER_REGISTER_BIT (arch->sp)));
  path->sp_at_call = path->registers[arch->sp];
  path->maybe_strayed = FALSE;
}

static void
execute (const EmberArchInfo *arch, Path *path, const EmberInstruction *instruction)
{
  for (guint i = 0; i < instruction->n_effects; i++) {
    const EmberEffect *effect = &instruction->effects[i];
    Value sum = add (path->registers[effect->base], effect->offset);

    if (effect->kind == EMBER_EFFECT_STORE)
      store (arch, path, sum,
             effect->reg == EMBER_NO_REGISTER ? (Value){ .kind = UNKNOWN }
                                              : path->registers[effect->reg]);
    else
      path->registers[effect->reg] = effect->kind == EMBER_EFFECT_SET ? sum : load (path, sum);
    if (effect->kind == EMBER_EFFECT_SET && effect->reg == arch->sp && effect->offset < 0)
      path->maybe_strayed = TRUE;
  }
  forget (path, instruction->clobbered);
  if (instruction->flow == EMBER_FLOW_PADDING)
    path->maybe_strayed = TRUE;
  if (instruction->flow == EMBER_FLOW_CALL)
    pass_call (arch, path);
}

static void
add_recovery (EmberRule *rule, guint reg, Value value)
{
  if (value.kind == WORD_AT && value.base == rule->cfa.base)
    ember_rule_add (rule, reg, EMBER_RECOVER_AT_CFA, value.offset - rule->cfa.offset);
  else if (value.kind == SUM)
    ember_rule_add (rule, reg, EMBER_RECOVER_REGISTER, value.offset)->base = (guint8) value.base;
  else
    ember_rule_add (rule, reg, EMBER_RECOVER_LOST, 0);
}

/* @path has just returned. */
static gboolean
conclude (const EmberArchInfo *arch, const Path *path, EmberRule *rule)
{
  Value sp = path->registers[arch->sp], pc = path->registers[arch->pc];

  if (sp.kind != SUM || pc.kind == UNKNOWN || (pc.kind == WORD_AT && pc.base != sp.base) ||
      (path->maybe_strayed && is_same (add (path->sp_at_call, arch->word_size), sp)))
    return FALSE;

  ember_rule_begin (rule, sp.base, sp.offset);
  rule->flags = EMBER_RULE_TRACED;
  add_recovery (rule, arch->pc, pc);
  for (guint reg = 0; reg < EMBER_MAX_REGISTERS; reg++)
    if ((arch->callee_saved & EMBER_REGISTER_BIT (reg)) &&
        !is_same (path->registers[reg], (Value){ SUM, reg, 0 }))
      add_recovery (rule, reg, path->registers[reg]);
  return TRUE;
}

gboolean
ember_trace_rule (EmberCode *code, guint64 address, gboolean after_call, EmberRule *rule)
{
  const EmberArchInfo *arch = code->arch;
  g_autoptr (GArray) waiting = g_array_new (FALSE, FALSE, sizeof (Path));
  g_autoptr (GHashTable) targets = g_hash_table_new (NULL, NULL);
  Path path = { .address = address };

  for (guint reg = 0; reg < EMBER_MAX_REGISTERS; reg++)
    path.registers[reg] = (Value){ SUM, reg, 0 };
  if (after_call)
    pass_call (arch, &path);

  for (guint i = 0; i < MAX_INSTRUCTIONS; i++) {
    EmberInstruction instruction;
    gboolean goes_on = TRUE;

    ember_code_decode (code, path.address, &instruction);
    execute (arch, &path, &instruction);
    path.address += instruction.size;

    switch (instruction.flow) {
    case EMBER_FLOW_BRANCH:
      if (waiting->len < MAX_WAITING_PATHS &&
          g_hash_table_add (targets, GSIZE_TO_POINTER (instruction.target))) {
        g_array_append_val (waiting, path);
        g_array_index (waiting, Path, waiting->len - 1).address = instruction.target;
      }
      break;
    case EMBER_FLOW_JUMP:
      path.address = instruction.target;
      goes_on = g_hash_table_add (targets, GSIZE_TO_POINTER (instruction.target));
      break;
    case EMBER_FLOW_RETURN:
    case EMBER_FLOW_TAIL_CALL:
      if (conclude (arch, &path, rule))
        return TRUE;
      goes_on = FALSE;
      break;
    default:
      goes_on = instruction.flow != EMBER_FLOW_END;
    }

    if (!goes_on) {
      if (waiting->len == 0)
        break;
      path = g_array_index (waiting, Path, waiting->len - 1);
      g_array_set_size (waiting, waiting->len - 1);
    }
  }
  return FALSE;
}
