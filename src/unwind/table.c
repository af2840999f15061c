#include "unwind/table.h"

#include <dwarf.h>
#include <gelf.h>

#include "unwind/cfi.h"
#include "unwind/go.h"
#include "unwind/startup.h"
#include "unwind/trace.h"

/* How far the child's root code may lie beyond the system call in clone(). */
#define CLONE_REACH 16
#define ENTRY_REACH 96
/* In instructions. */
#define PROLOGUE_REACH 12
/* To ask whether the file has changed costs more than to make a rule. */
#define RECHECK_US 1000

/* A rule is looked up for each frame of each sample, and mostly one that was needed lately. */
#define RECENT_BITS 12

typedef struct {
  gpointer key;
  const EmberRule *rule;
} Recent;

struct _EmberUnwindTable {
  EmberBinary *binary;
  const EmberArchInfo *arch;
  GHashTable *rules;  /* a set: a large program has only a few hundred different ones */
  GHashTable *by_pc;  /* key_of() → one of the rules */
  GHashTable *traced; /* the same, for second opinions */
  GHashTable *facts;  /* key_of() → EmberSiteFacts */

  /* From the first use on. */
  Elf *elf;
  gint64 checked_us; /* when the file was last seen to be the same */
  Recent *recent;    /* of by_pc */
  EmberCfi *cfi;
  EmberGoFrames *go;
  EmberCode code;
  EmberStartup startup;
};

static guint
hash_rule (gconstpointer rule)
{
  const guint8 *bytes = rule;
  guint hash = 0;

  for (gsize i = 0; i < ember_rule_size (rule); i += 4)
    hash = hash * 31 + ember_read_le32 (bytes + i);
  return hash;
}

static gboolean
rules_equal (gconstpointer a, gconstpointer b)
{
  return ember_rule_size (a) == ember_rule_size (b) && memcmp (a, b, ember_rule_size (a)) == 0;
}

EmberUnwindTable *
ember_unwind_table_new (EmberBinary *binary)
{
  static const EmberArchInfo *const known[] = { &ember_arch_x86_64, &ember_arch_x86,
                                                &ember_arch_arm64 };
  EmberUnwindTable *table = g_new0 (EmberUnwindTable, 1);

  table->binary = ember_binary_ref (binary);
  for (gsize i = 0; i < G_N_ELEMENTS (known); i++)
    if (known[i]->machine == ember_binary_get_machine (binary))
      table->arch = known[i];
  table->rules = g_hash_table_new_full (hash_rule, rules_equal, g_free, NULL);
  table->by_pc = g_hash_table_new (NULL, NULL);
  table->traced = g_hash_table_new (NULL, NULL);
  table->facts = g_hash_table_new (NULL, NULL);
  return table;
}

void
ember_unwind_table_free (EmberUnwindTable *table)
{
  if (table == NULL)
    return;
  if (table->elf != NULL) {
    ember_code_clear (&table->code);
    g_free (table->recent);
    g_free (table->go);
    ember_cfi_free (table->cfi);
    elf_end (table->elf);
  }
  g_hash_table_unref (table->facts);
  g_hash_table_unref (table->traced);
  g_hash_table_unref (table->by_pc);
  g_hash_table_unref (table->rules);
  ember_binary_unref (table->binary);
  g_free (table);
}

const EmberArchInfo *
ember_unwind_table_get_arch (const EmberUnwindTable *table)
{
  return table->arch;
}

static gboolean
prepare (EmberUnwindTable *table)
{
  if (table->elf != NULL) {
    gint64 now_us = g_get_monotonic_time ();

    if (now_us - table->checked_us < RECHECK_US)
      return TRUE;
    if (ember_binary_is_overwritten (table->binary))
      return FALSE;
    table->checked_us = now_us;
    return TRUE;
  }
  if (table->arch == NULL || (table->elf = ember_binary_open_elf (table->binary)) == NULL)
    return FALSE;
  table->recent = g_new0 (Recent, 1 << RECENT_BITS);
  table->cfi = ember_cfi_new (table->arch, table->elf);
  table->go = ember_go_frames_new (table->arch, table->elf);
  table->code = (EmberCode){ .arch = table->arch, .binary = table->binary };
  return TRUE;
}

static gboolean
find_described_rule (EmberUnwindTable *table, guint64 address, EmberRule *rule)
{
  return (table->go != NULL && ember_go_frames_find_rule (table->go, address, rule)) ||
         ember_cfi_find_rule (table->cfi, address, rule);
}

static gboolean
is_entry (EmberUnwindTable *table, guint64 address)
{
  EmberRule rule;

  /* Where call frame information ends or begins, so does the function. */
  return ember_startup_is_entry (&table->startup, &table->code, table->elf, address) &&
         ember_cfi_find_rule (table->cfi, address, &rule) ==
             ember_cfi_find_rule (table->cfi, table->startup.entry_start, &rule);
}

static gboolean
is_framed (const EmberArchInfo *arch, const EmberRule *rule)
{
  const EmberRecovery *fp = ember_rule_find (rule, arch->fp);
  const EmberRecovery *pc = ember_rule_find (rule, arch->pc);

  if (fp == NULL || pc == NULL)
    return FALSE;
  if (fp->how == EMBER_RECOVER_LINK)
    return TRUE;
  /* A function that realigns its stack copies its return address to make an ordinary frame. */
  if (fp->how == EMBER_RECOVER_AT_EXPRESSION)
    return fp->n_ops == 2 && fp->ops[1].atom == DW_OP_breg0 + arch->fp && fp->ops[1].number == 0;
  if (fp->how != EMBER_RECOVER_AT_CFA || pc->how != EMBER_RECOVER_AT_CFA ||
      (gint64) pc->offset - fp->offset != arch->word_size)
    return FALSE;
  /* x86 compilers define the CFA by the frame pointer when there is one; arm64's need not. */
  return (rule->cfa.how == EMBER_RECOVER_REGISTER && rule->cfa.base == arch->fp) ||
         arch->return_column != arch->pc || (rule->flags & EMBER_RULE_TRACED);
}

/* The stack below the stack pointer is not copied. Call frame information places a register there
 * in two cases: it has been popped, and so has its value back, or a leaf keeps it in the red zone.
 * Only the code tells which. */
static void
mark_red_zone (EmberUnwindTable *table, guint64 address, EmberRule *rule)
{
  EmberRule traced = { 0 };

  if (rule->cfa.how != EMBER_RECOVER_REGISTER || rule->cfa.base != table->arch->sp)
    return;
  for (guint i = 0; i < rule->n_saved; i++) {
    EmberRecovery *saved = &rule->saved[i];

    if (saved->how != EMBER_RECOVER_AT_CFA || (gint64) saved->offset + rule->cfa.offset >= 0)
      continue;
    if (traced.kind == EMBER_RULE_NONE && !ember_trace_rule (&table->code, address, FALSE, &traced))
      return;
    if (ember_rule_find (&traced, saved->reg) != NULL)
      *saved = (EmberRecovery){ .reg = saved->reg, .how = EMBER_RECOVER_LOST };
  }
}

/* glibc ends clone()'s call frame information before the system call, as it would be wrong in the
 * child, and marks the child's code right after it as a root. */
static gboolean
is_in_clone (EmberUnwindTable *table, guint64 address)
{
  EmberRule next;

  return ember_cfi_find_rule (table->cfi, address + CLONE_REACH, &next) &&
         next.kind == EMBER_RULE_ROOT && !is_entry (table, address + CLONE_REACH);
}

/* While the kernel returns from a signal, the pc is just past the end of the trampoline. */
static gboolean
is_in_sigreturn (EmberUnwindTable *table, guint64 address, EmberRule *rule)
{
  EmberCodeView code = ember_code_view (&table->code, address - table->arch->system_call_size);
  EmberRule found;

  if (!table->arch->match_trampoline (code, &found) || !(found.flags & EMBER_RULE_INTERRUPTS))
    return FALSE;
  *rule = found;
  return TRUE;
}

/* Between saving the caller's frame pointer and setting its own, and again after restoring it, a
 * function is no link of the chain. Only x86's call frame information marks those moments. */
static gboolean
is_between_frames (EmberUnwindTable *table, guint64 address, const EmberRule *rule)
{
  const EmberArchInfo *arch = table->arch;
  EmberInstruction next = { .flow = EMBER_FLOW_NEXT };

  if (rule->cfa.how != EMBER_RECOVER_REGISTER || rule->cfa.base != arch->sp)
    return FALSE;
  for (guint i = 0; i < PROLOGUE_REACH && next.flow == EMBER_FLOW_NEXT; i++, address += next.size) {
    ember_code_decode (&table->code, address, &next);
    for (guint e = 0; e < next.n_effects; e++)
      if (next.effects[e].reg == arch->fp && next.effects[e].kind != EMBER_EFFECT_STORE)
        return next.effects[e].kind == EMBER_EFFECT_SET;
  }
  return next.flow == EMBER_FLOW_RETURN || next.flow == EMBER_FLOW_TAIL_CALL;
}

/* Assembly for arm64 starts with a landing pad, and only then says what is special about it. */
static void
look_past_landing_pad (EmberUnwindTable *table, guint64 address, EmberRule *rule)
{
  EmberInstruction first;

  if (rule->kind != EMBER_RULE_STEP || rule->n_saved > 1 ||
      rule->saved[0].how != EMBER_RECOVER_REGISTER)
    return;
  ember_code_decode (&table->code, address, &first);
  if (first.flow == EMBER_FLOW_PADDING)
    ember_cfi_find_rule (table->cfi, address + first.size, rule);
}

/* glibc keeps helpers of two instructions inside _start, and so marks them as roots too. */
static void
look_for_entry_helper (EmberUnwindTable *table, guint64 address, EmberRule *rule)
{
  EmberInstruction next = { .flow = EMBER_FLOW_NEXT };
  GElf_Ehdr header;
  guint64 end = address;

  if (rule->kind != EMBER_RULE_ROOT || gelf_getehdr (table->elf, &header) == NULL ||
      address - header.e_entry > ENTRY_REACH || table->go != NULL)
    return;
  for (guint i = 0; i < 2 && ember_flow_is_straight (next.flow); i++) {
    ember_code_decode (&table->code, end, &next);
    end += next.size;
  }
  if (next.flow == EMBER_FLOW_JUMP)
    ember_cfi_find_rule (table->cfi, next.target, rule);
  else if (next.flow == EMBER_FLOW_RETURN)
    ember_trace_rule (&table->code, address, FALSE, rule);
}

static void
mark_if_plain (const EmberArchInfo *arch, EmberRule *rule)
{
  gint64 reach = 0;

  if (rule->kind != EMBER_RULE_STEP || (rule->flags & EMBER_RULE_INTERRUPTS) ||
      arch->word_size != sizeof (guint64) || rule->cfa.how != EMBER_RECOVER_REGISTER ||
      rule->n_saved == 0 || rule->saved[0].reg != arch->pc)
    return;
  for (const EmberRecovery *saved = rule->saved; saved < rule->saved + rule->n_saved; saved++) {
    if (saved->how != EMBER_RECOVER_AT_CFA || saved->reg == arch->sp ||
        saved->offset > -(gint32) sizeof (guint64))
      return;
    reach = MAX (reach, -(gint64) saved->offset);
  }
  rule->flags |= EMBER_RULE_PLAIN;
  rule->reach = (guint32) reach;
}

static void
derive_rule (EmberUnwindTable *table, guint64 address, gboolean is_return, EmberRule *rule)
{
  guint64 inside = is_return ? address - 1 : address;

  if (find_described_rule (table, inside, rule)) {
    if (!is_return) {
      look_past_landing_pad (table, address, rule);
      look_for_entry_helper (table, address, rule);
      mark_red_zone (table, address, rule);
    }
  } else if (is_entry (table, inside)) {
    rule->kind = EMBER_RULE_ROOT;
  } else if (is_return || !is_in_sigreturn (table, address, rule)) {
    ember_trace_rule (&table->code, address, is_return, rule);
    if (!is_return && is_in_clone (table, address))
      rule->flags |= EMBER_RULE_ROOT_IN_CHILD;
  }
  if (!(rule->flags & EMBER_RULE_INTERRUPTS) && is_framed (table->arch, rule) &&
      (is_return || !is_between_frames (table, address, rule)))
    rule->flags |= EMBER_RULE_FRAMED;
  if (is_return)
    mark_if_plain (table->arch, rule);
}

/* A word that no call has pushed is a return address only if a signal trampoline or the root of a
 * coroutine is there. Pointers to the entry code lie on every stack, and are none. */
static gboolean
find_planted_rule (EmberUnwindTable *table, guint64 address, EmberRule *rule)
{
  return find_described_rule (table, address, rule) &&
         (rule->kind == EMBER_RULE_ROOT || (rule->flags & EMBER_RULE_INTERRUPTS)) &&
         !is_entry (table, address);
}

static void
build_rule (EmberUnwindTable *table, guint64 address, gboolean is_return, EmberRule *rule)
{
  EmberCodeView code = ember_code_view (&table->code, address);
  EmberCall call;

  *rule = (EmberRule){ .kind = EMBER_RULE_NONE };
  if (table->arch->match_trampoline (code, rule)) {
    rule->flags |= EMBER_RULE_PLANTED;
    return;
  }

  if (!is_return || table->arch->follows_call (code, &call)) {
    derive_rule (table, address, is_return, rule);
  } else if (find_planted_rule (table, address, rule)) {
    rule->flags |= EMBER_RULE_PLANTED;
  } else {
    *rule = (EmberRule){ .flags = EMBER_RULE_NO_CALL };
  }
}

static void
trace_rule (EmberUnwindTable *table, guint64 address, gboolean is_return, EmberRule *rule)
{
  *rule = (EmberRule){ .kind = EMBER_RULE_NONE };
  ember_trace_rule (&table->code, address, is_return, rule);
}

static gpointer
key_of (guint64 offset, gboolean is_return)
{
  return GSIZE_TO_POINTER (offset * 2 + (is_return ? 1 : 0));
}

static gboolean
address_of (const EmberUnwindTable *table, guint64 offset, gboolean is_return, guint64 *address)
{
  guint back = is_return ? 1 : 0;

  if (!ember_binary_offset_to_address (table->binary, offset - back, address))
    return FALSE;
  *address += back;
  return TRUE;
}

typedef void (*BuildRule) (EmberUnwindTable *table, guint64 address, gboolean is_return,
                           EmberRule *rule);

static const EmberRule *
find_cached (EmberUnwindTable *table, GHashTable *cache, BuildRule build, guint64 offset,
             gboolean is_return)
{
  static const EmberRule not_code = { .kind = EMBER_RULE_OPAQUE, .flags = EMBER_RULE_NO_CALL };
  EmberRule *kept = g_hash_table_lookup (cache, key_of (offset, is_return));
  EmberRule rule;
  guint64 address;

  if (G_LIKELY (kept != NULL))
    return kept;
  if (!prepare (table))
    return NULL;
  if (!address_of (table, offset, is_return, &address))
    return &not_code;

  build (table, address, is_return, &rule);
  kept = g_hash_table_lookup (table->rules, &rule);
  if (kept == NULL) {
    kept = g_memdup2 (&rule, ember_rule_size (&rule));
    g_hash_table_add (table->rules, kept);
  }
  g_hash_table_insert (cache, key_of (offset, is_return), kept);
  return kept;
}

const EmberRule *
ember_unwind_table_find_rule (EmberUnwindTable *table, guint64 offset, gboolean is_return)
{
  if (G_UNLIKELY (table->recent == NULL) && !prepare (table))
    return NULL;

  gpointer key = key_of (offset, is_return);
  Recent *recent = &table->recent[(offset * 0x9e3779b97f4a7c15U) >> (64 - RECENT_BITS)];
  if (recent->key != key || recent->rule == NULL)
    *recent = (Recent){ key, find_cached (table, table->by_pc, build_rule, offset, is_return) };
  return recent->rule;
}

const EmberRule *
ember_unwind_table_trace_rule (EmberUnwindTable *table, guint64 offset, gboolean is_return)
{
  return find_cached (table, table->traced, trace_rule, offset, is_return);
}

static gboolean
is_outermost (EmberUnwindTable *table, guint64 address, gboolean is_return)
{
  return is_entry (table, is_return ? address - 1 : address) ||
         (is_return &&
          ember_startup_is_first_call (&table->startup, &table->code, table->elf, address));
}

static gboolean
called_framed (EmberUnwindTable *table, guint64 return_address)
{
  EmberInstruction next = { .flow = EMBER_FLOW_NEXT };
  EmberCall call;
  EmberRule rule;

  if (!table->arch->follows_call (ember_code_view (&table->code, return_address), &call))
    return FALSE;

  guint64 address = call.target;
  for (guint i = 0; i < PROLOGUE_REACH && ember_flow_is_straight (next.flow);
       i++, address += next.size) {
    if (!ember_cfi_find_rule (table->cfi, address, &rule))
      return FALSE;
    if (is_framed (table->arch, &rule))
      return TRUE;
    ember_code_decode (&table->code, address, &next);
  }
  return FALSE;
}

EmberSiteFacts
ember_unwind_table_get_facts (EmberUnwindTable *table, guint64 offset, gboolean is_return)
{
  gpointer known;
  guint64 address;

  if (g_hash_table_lookup_extended (table->facts, key_of (offset, is_return), NULL, &known))
    return GPOINTER_TO_UINT (known);
  if (!prepare (table) || !address_of (table, offset, is_return, &address))
    return 0;

  EmberSiteFacts facts =
      (is_outermost (table, address, is_return) ? EMBER_SITE_OUTERMOST : 0U) |
      (is_return && called_framed (table, address) ? EMBER_SITE_CALLED_FRAMED : 0U);
  g_hash_table_insert (table->facts, key_of (offset, is_return), GUINT_TO_POINTER (facts));
  return facts;
}
