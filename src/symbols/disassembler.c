#include "symbols/disassembler.h"

#include <elf.h>
#include <glib/gi18n.h>

#include "binary/decoder.h"
#include "symbols/x86-recent.h"

/* Capstone fills global tables as it goes. */
static GMutex library_lock;

static gboolean
starts_with_any (const char *text, const char *const *prefixes)
{
  for (; *prefixes != NULL; prefixes++)
    if (g_str_has_prefix (text, *prefixes))
      return TRUE;
  return FALSE;
}

static void
take_target (EmberInstruction *instruction, const char *operand)
{
  char *end;
  guint64 target = g_ascii_strtoull (operand, &end, 0);

  if (g_ascii_isdigit (*operand) && *end == '\0') {
    instruction->target = target;
    instruction->flags |= EMBER_INSTRUCTION_BRANCHES;
  }
}

static void
classify_x86 (EmberInstruction *instruction)
{
  static const char *const branches[] = { "j", "call", "loop", "xbegin", NULL };
  static const char *const slow[] = { "lock",  "rep",    "pause",  "syscall", "cpuid",
                                      "rdtsc", "mfence", "lfence", "rdrand",  NULL };
  static const char *const no_loads[] = { "lea ", "nop", "prefetch", NULL };
  const char *text = instruction->text;

  if (g_str_has_prefix (text, "bnd ") || g_str_has_prefix (text, "notrack "))
    text = strchr (text, ' ') + 1;

  const char *memory = strchr (text, '['), *comma = strchr (text, ',');
  if (starts_with_any (text, branches) && strchr (text, ' ') != NULL) {
    take_target (instruction, strchr (text, ' ') + 1);
    if (memory != NULL && g_str_has_prefix (memory, "[rip + ")) {
      instruction->target = instruction->address + instruction->size +
                            g_ascii_strtoull (memory + strlen ("[rip + "), NULL, 0);
      instruction->flags |= EMBER_INSTRUCTION_VIA_SLOT;
    }
    return;
  }

  gboolean only_stores =
      strstr (text, "mov") != NULL && comma != NULL && memory != NULL && memory < comma;
  if (starts_with_any (text, slow) || strstr (text, "div") != NULL ||
      strstr (text, "sqrt") != NULL ||
      (memory != NULL && !only_stores && !starts_with_any (text, no_loads)))
    instruction->flags |= EMBER_INSTRUCTION_SLOW;
}

static void
classify_arm64 (EmberInstruction *instruction)
{
  static const char *const branches[] = {
    "b ", "b.", "bl ", "cbz ", "cbnz ", "tbz ", "tbnz ", NULL
  };
  static const char *const slow[] = { "ld",  "sdiv", "udiv", "fdiv", "fsqrt", "svc",
                                      "dmb", "dsb",  "isb",  "cas",  "swp",   NULL };
  const char *number = strrchr (instruction->text, '#');

  if (starts_with_any (instruction->text, branches) && number != NULL)
    take_target (instruction, number + 1);
  else if (starts_with_any (instruction->text, slow))
    instruction->flags |= EMBER_INSTRUCTION_SLOW;
}

static gboolean
decode (csh handle, cs_insn *scratch, const guint8 *bytes, gsize size,
        EmberInstruction *instruction)
{
  uint64_t address = instruction->address;

  if (!ember_capstone_get ()->disasm_iter (handle, &bytes, &size, &address, scratch))
    return FALSE;
  instruction->size = scratch->size;
  g_snprintf (instruction->text, sizeof instruction->text, "%s %s", scratch->mnemonic,
              scratch->op_str);
  g_strchomp (instruction->text);
  return TRUE;
}

static void
spell_bytes (EmberInstruction *instruction, const guint8 *bytes, gsize size)
{
  char *end = g_stpcpy (instruction->text, ".byte");

  instruction->size = (guint32) size;
  for (gsize i = 0; i < size; i++)
    end += g_snprintf (end, sizeof ", 0x00", "%s 0x%02x", i > 0 ? "," : "", bytes[i]);
}

/* Where Capstone knows no such instruction, or takes it for one of another length, the encoding
 * still says where the next begins. */
static void
decode_x86 (csh handle, cs_insn *scratch, const guint8 *bytes, gsize size, gboolean is_64_bit,
            EmberInstruction *instruction)
{
  gsize length =
      ember_x86_decode_recent (bytes, size, is_64_bit, instruction->text, sizeof instruction->text);

  if (instruction->text[0] != '\0')
    instruction->size = (guint32) length;
  else if (!decode (handle, scratch, bytes, size, instruction) ||
           (length > 0 && instruction->size != length))
    spell_bytes (instruction, bytes, MAX (length, 1));
  else if (length > 0)
    ember_x86_mend_index (bytes, size, is_64_bit, instruction->text, sizeof instruction->text);
  classify_x86 (instruction);
}

static void
decode_arm64 (csh handle, cs_insn *scratch, const guint8 *bytes, gsize size,
              EmberInstruction *instruction)
{
  if (!decode (handle, scratch, bytes, size, instruction))
    spell_bytes (instruction, bytes, MIN (size, 4));
  classify_arm64 (instruction);
}

GArray *
ember_disassemble (guint machine, const guint8 *bytes, gsize size, guint64 address, GError **error)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&library_lock);
  gboolean is_arm = machine == EM_AARCH64;
  cs_mode mode = is_arm ? CS_MODE_ARM : machine == EM_386 ? CS_MODE_32 : CS_MODE_64;
  csh handle;

  if (!is_arm && machine != EM_X86_64 && machine != EM_386) {
    g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_NOT_SUPPORTED,
                         _ ("Emberline disassembles only x86 and arm64 code."));
    return NULL;
  }
  if (ember_capstone_get () == NULL ||
      ember_capstone_get ()->open (is_arm ? CS_ARCH_ARM64 : CS_ARCH_X86, mode, &handle) !=
          CS_ERR_OK) {
    g_set_error (error, G_IO_ERROR, G_IO_ERROR_NOT_SUPPORTED,
                 _ ("The disassembler is missing. Install Capstone (%s)."), EMBER_CAPSTONE_SONAME);
    return NULL;
  }

  GArray *instructions = g_array_new (FALSE, FALSE, sizeof (EmberInstruction));
  cs_insn *scratch = ember_capstone_get ()->malloc (handle);
  for (gsize at = 0; at < size;) {
    EmberInstruction instruction = { .address = address + at };

    if (is_arm)
      decode_arm64 (handle, scratch, bytes + at, size - at, &instruction);
    else
      decode_x86 (handle, scratch, bytes + at, size - at, machine == EM_X86_64, &instruction);
    g_array_append_val (instructions, instruction);
    at += instruction.size;
  }
  ember_capstone_get ()->free (scratch, 1);
  ember_capstone_get ()->close (&handle);
  return instructions;
}
