#include "unwind/cfi.h"

#include <dwarf.h>
#include <stdlib.h>

#include "unwind/sections.h"

struct _EmberCfi {
  const EmberArchInfo *arch;
  Elf *elf;
  Dwarf_CFI *eh_frame;
  gboolean sought_debug_frame;
  Dwarf *dwarf;
};

EmberCfi *
ember_cfi_new (const EmberArchInfo *arch, Elf *elf)
{
  EmberCfi *cfi = g_new0 (EmberCfi, 1);

  cfi->arch = arch;
  cfi->elf = elf;
  cfi->eh_frame = dwarf_getcfi_elf (elf);
  return cfi;
}

void
ember_cfi_free (EmberCfi *cfi)
{
  dwarf_cfi_end (cfi->eh_frame);
  dwarf_end (cfi->dwarf);
  g_free (cfi);
}

/* libdw would read and decompress all debug information, which can be gigabytes, so the rest is
 * made to look absent in this handle's copy of the section headers. */
static Dwarf *
open_debug_frame (Elf *elf)
{
  gboolean found = FALSE;
  GElf_Shdr header;

  for (Elf_Scn *section = NULL; (section = elf_nextscn (elf, section)) != NULL;) {
    const char *name = ember_section_describe (elf, section, &header);

    if (g_str_equal (name, ".debug_frame") || g_str_equal (name, ".zdebug_frame")) {
      found = TRUE;
    } else if (g_str_has_prefix (name, ".debug_") || g_str_has_prefix (name, ".zdebug_")) {
      header.sh_type = SHT_NOBITS;
      gelf_update_shdr (section, &header);
    }
  }
  return found ? dwarf_begin_elf (elf, DWARF_C_READ, NULL) : NULL;
}

static Dwarf_Frame *
find_frame (EmberCfi *cfi, guint64 address)
{
  Dwarf_Frame *frame;

  if (dwarf_cfi_addrframe (cfi->eh_frame, address, &frame) == 0)
    return frame;
  if (!cfi->sought_debug_frame)
    cfi->dwarf = open_debug_frame (cfi->elf);
  cfi->sought_debug_frame = TRUE;
  return dwarf_cfi_addrframe (dwarf_getcfi (cfi->dwarf), address, &frame) == 0 ? frame : NULL;
}

static gboolean
set_offset (EmberRecovery *recovery, EmberRecover how, Dwarf_Word base, Dwarf_Word offset)
{
  recovery->how = (guint8) how;
  recovery->base = (guint8) base;
  recovery->offset = (gint32) offset;
  return base < EMBER_MAX_REGISTERS && recovery->offset == (gint64) offset;
}

static gboolean
set_expression (EmberRecovery *recovery, EmberRecover how, const Dwarf_Op *ops, gsize n_ops)
{
  recovery->how = (guint8) how;
  recovery->ops = ops;
  recovery->n_ops = (guint8) n_ops;
  return n_ops <= G_MAXUINT8;
}

static gboolean
read_cfa (Dwarf_Frame *frame, EmberRecovery *cfa)
{
  Dwarf_Op *ops;
  gsize n_ops;

  if (dwarf_frame_cfa (frame, &ops, &n_ops) != 0 || n_ops == 0)
    return FALSE;
  if (n_ops == 1 && ops->atom == DW_OP_bregx)
    return set_offset (cfa, EMBER_RECOVER_REGISTER, ops->number, ops->number2);
  return set_expression (cfa, EMBER_RECOVER_EXPRESSION, ops, n_ops);
}

typedef enum {
  COLUMN_INVALID,
  COLUMN_UNDEFINED, /* libdw also says this of most registers that are not mentioned */
  COLUMN_SAME,
  COLUMN_RECOVERED,
} Column;

static Column
read_column (Dwarf_Frame *frame, guint column, EmberRecovery *recovery)
{
  Dwarf_Op simple[3], *ops;
  gsize n_ops;
  gboolean valid;

  if (dwarf_frame_register (frame, (int) column, simple, &ops, &n_ops) != 0)
    return COLUMN_INVALID;
  if (n_ops == 0)
    return ops == NULL ? COLUMN_SAME : COLUMN_UNDEFINED;

  gboolean is_value = ops[n_ops - 1].atom == DW_OP_stack_value;
  if (is_value)
    n_ops--;
  if (ops != simple)
    valid = set_expression (
        recovery, is_value ? EMBER_RECOVER_EXPRESSION : EMBER_RECOVER_AT_EXPRESSION, ops, n_ops);
  else if (ops->atom == DW_OP_regx)
    valid = set_offset (recovery, EMBER_RECOVER_REGISTER, ops->number, 0);
  else
    valid = set_offset (recovery, is_value ? EMBER_RECOVER_CFA : EMBER_RECOVER_AT_CFA, 0,
                        n_ops > 1 ? ops[1].number : 0);
  return valid ? COLUMN_RECOVERED : COLUMN_INVALID;
}

static gboolean
read_rule (const EmberArchInfo *arch, Dwarf_Frame *frame, EmberRule *rule)
{
  bool is_signal;
  int return_column = dwarf_frame_info (frame, NULL, NULL, &is_signal);

  if (return_column < 0 || return_column >= EMBER_MAX_REGISTERS)
    return FALSE;

  *rule = (EmberRule){ .kind = EMBER_RULE_STEP, .flags = is_signal ? EMBER_RULE_INTERRUPTS : 0 };
  EmberRecovery *pc = ember_rule_add (rule, arch->pc, EMBER_RECOVER_LOST, 0);
  Column found = read_column (frame, (guint) return_column, pc);

  if (found == COLUMN_UNDEFINED && (guint) return_column == arch->return_column) {
    *rule = (EmberRule){ .kind = EMBER_RULE_ROOT };
    return TRUE;
  }
  if (found == COLUMN_INVALID || !read_cfa (frame, &rule->cfa))
    return FALSE;
  if (found != COLUMN_RECOVERED)
    set_offset (pc, EMBER_RECOVER_REGISTER, (guint) return_column, 0);

  /* Only after a signal can a frame rely on the registers that a call does not preserve. */
  guint64 wanted = is_signal ? G_MAXUINT64 : arch->callee_saved | EMBER_REGISTER_BIT (arch->sp);
  for (guint reg = 0; reg < arch->pc; reg++) {
    EmberRecovery recovery = { .reg = (guint8) reg };

    found = wanted & EMBER_REGISTER_BIT (reg) ? read_column (frame, reg, &recovery) : COLUMN_SAME;
    if (found == COLUMN_INVALID)
      ember_rule_add (rule, reg, EMBER_RECOVER_LOST, 0);
    else if (found == COLUMN_RECOVERED &&
             (reg != arch->sp || recovery.how != EMBER_RECOVER_CFA || recovery.offset != 0))
      rule->saved[rule->n_saved++] = recovery;
  }

  /* glibc's lazy binding on arm64 leaves the 16 bytes that the PLT pushed out of its frame, though
   * it finds its return address in them. */
  if (!is_signal && pc->how == EMBER_RECOVER_AT_CFA && pc->offset == 8 &&
      rule->cfa.how == EMBER_RECOVER_REGISTER && rule->cfa.base == arch->sp &&
      ember_rule_find (rule, arch->sp) == NULL)
    ember_rule_add (rule, arch->sp, EMBER_RECOVER_CFA, 16);
  return TRUE;
}

gboolean
ember_cfi_find_rule (EmberCfi *cfi, guint64 address, EmberRule *rule)
{
  Dwarf_Frame *frame = find_frame (cfi, address);
  EmberRule read;
  gboolean found = frame != NULL && read_rule (cfi->arch, frame, &read);

  free (frame);
  if (found)
    *rule = read;
  return found;
}
