#include "unwind/go.h"

#include "binary/pclntab.h"
#include "unwind/sections.h"

/* Offsets in a function's record. */
#define FUNCTION_NAME 4
#define FUNCTION_FRAME_SIZES 16
#define FUNCTION_FLAGS_1_18 37
#define FUNCTION_FLAGS_1_20 41

#define FLAG_TOP_FRAME 1
#define FLAG_WRITES_SP 2

struct _EmberGoFrames {
  const EmberArchInfo *arch;
  EmberPclntab go;
};

/* Where the header leaves it to a relocation or to the runtime. */
static guint64
find_text (Elf *elf)
{
  guint64 text = ember_section_find_symbol (elf, SHT_SYMTAB, "runtime.text");
  GElf_Shdr header;

  /* With no C code linked in, Go's comes first. */
  if (text == 0 && ember_section_find (elf, ".eh_frame", &header) == NULL &&
      ember_section_find (elf, ".text", &header) != NULL)
    text = header.sh_addr;
  return text;
}

EmberGoFrames *
ember_go_frames_new (const EmberArchInfo *arch, Elf *elf)
{
  EmberGoFrames table = { .arch = arch };

  if (!ember_pclntab_read (elf, &table.go) || table.go.word_size != arch->word_size)
    return NULL;
  if (table.go.text == 0)
    table.go.text = find_text (elf);
  return table.go.text != 0 ? g_memdup2 (&table, sizeof table) : NULL;
}

static gboolean
is_named (const EmberGoFrames *table, guint64 record, const char *name)
{
  guint64 offset = table->go.names + ember_pclntab_get (&table->go, record + FUNCTION_NAME, 4);
  gsize size = strlen (name) + 1;

  return offset <= table->go.size - size && memcmp (table->go.bytes + offset, name, size) == 0;
}

static gboolean
is_root (const EmberGoFrames *table, guint64 record, guint flags)
{
  /* These leave their goroutine for good, and start afresh on the thread's own stack. */
  if (is_named (table, record, "runtime.mcall") || is_named (table, record, "runtime.morestack"))
    return TRUE;
  /* Go's own tracebacks end at its signal handler, but a signal frame lies above it. */
  return (flags & FLAG_TOP_FRAME) && !is_named (table, record, "runtime.sigtramp");
}

static void
describe_frame (const EmberArchInfo *arch, gint32 size, EmberRule *rule)
{
  gint32 word = (gint32) arch->word_size;

  if (arch->return_column == arch->pc) {
    ember_rule_begin (rule, arch->sp, size + word);
    ember_rule_add (rule, arch->pc, EMBER_RECOVER_AT_CFA, -word);
    if (size > 0 && word == 8)
      ember_rule_add (rule, arch->fp, EMBER_RECOVER_LINK, -2 * word);
  } else if (size > 0) {
    /* The link register is at the bottom of the frame, and the frame pointer just below. */
    ember_rule_begin (rule, arch->sp, size);
    ember_rule_add (rule, arch->pc, EMBER_RECOVER_AT_CFA, -size);
    ember_rule_add (rule, arch->fp, EMBER_RECOVER_LINK, -size - word);
  } else {
    ember_rule_begin (rule, arch->sp, 0);
    ember_rule_add (rule, arch->pc, EMBER_RECOVER_REGISTER, 0)->base = (guint8) arch->return_column;
  }
}

gboolean
ember_go_frames_find_rule (const EmberGoFrames *table, guint64 address, EmberRule *rule)
{
  const EmberPclntab *go = &table->go;
  EmberGoFunction function;

  if (!ember_pclntab_find_function (go, address, &function))
    return FALSE;

  guint64 record = function.record;
  guint flags = (guint) ember_pclntab_get (
      go, record + (go->since_1_20 ? FUNCTION_FLAGS_1_20 : FUNCTION_FLAGS_1_18), 1);
  /* How far the stack pointer has moved since the function's entry. */
  gint32 size = ember_pclntab_run_program (
      go, &function, ember_pclntab_get (go, record + FUNCTION_FRAME_SIZES, 4), address);

  if (is_root (table, record, flags)) {
    *rule = (EmberRule){ .kind = EMBER_RULE_ROOT };
  } else if (size < 0 || size >= G_MAXINT32 / 2) {
    return FALSE;
  } else if (flags & FLAG_WRITES_SP) {
    /* It may be on another stack by now. If it has a frame, the frame pointer leads back. */
    *rule = (EmberRule){ .kind = size > 0 ? EMBER_RULE_NONE : EMBER_RULE_OPAQUE };
  } else {
    describe_frame (table->arch, size, rule);
    /* A signal handler makes it look as if the interrupted instruction had called these. */
    if (is_named (table, record, "runtime.asyncPreempt") ||
        is_named (table, record, "runtime.sigpanic"))
      rule->flags |= EMBER_RULE_INTERRUPTS;
  }
  return TRUE;
}
