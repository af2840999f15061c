#include "unwind/go.h"

#include "unwind/sections.h"

#define MAGIC_1_18 0xfffffff0
#define MAGIC_1_20 0xfffffff1

/* The words of the header, after its first 8 bytes. */
enum {
  HEADER_N_FUNCTIONS = 0,
  HEADER_TEXT = 2,
  HEADER_NAMES = 3,
  HEADER_PC_TABLES = 6,
  HEADER_FUNCTIONS = 7,
  HEADER_N_WORDS
};

/* Offsets in a function's record. */
#define FUNCTION_NAME 4
#define FUNCTION_FRAME_SIZES 16
#define FUNCTION_FLAGS_1_18 37
#define FUNCTION_FLAGS_1_20 41

#define FLAG_TOP_FRAME 1
#define FLAG_WRITES_SP 2

struct _EmberGoFrames {
  const EmberArchInfo *arch;
  const guint8 *bytes;
  gsize size;
  guint64 header[HEADER_N_WORDS];
  guint instruction_size;
  guint flags_offset;
};

static guint8
byte_at (const EmberGoFrames *table, guint64 offset)
{
  return offset < table->size ? table->bytes[offset] : 0;
}

static guint32
number_at (const EmberGoFrames *table, guint64 offset)
{
  return offset <= table->size - 4 ? ember_read_le32 (table->bytes + offset) : 0;
}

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
  GElf_Shdr header;
  Elf_Scn *section = ember_section_find (elf, ".gopclntab", &header);

  if (section == NULL)
    section = ember_section_find (elf, ".data.rel.ro.gopclntab", &header);

  Elf_Data *data = section != NULL ? elf_rawdata (section, NULL) : NULL;
  if (data == NULL || data->d_buf == NULL || data->d_size < 8 + HEADER_N_WORDS * 8)
    return NULL;

  EmberGoFrames table = { .arch = arch, .bytes = data->d_buf, .size = data->d_size };
  guint32 magic = number_at (&table, 0);
  if ((magic != MAGIC_1_18 && magic != MAGIC_1_20) || table.bytes[7] != arch->word_size)
    return NULL;

  table.instruction_size = table.bytes[6];
  table.flags_offset = magic == MAGIC_1_18 ? FUNCTION_FLAGS_1_18 : FUNCTION_FLAGS_1_20;
  for (guint i = 0; i < HEADER_N_WORDS; i++)
    table.header[i] = ember_read_word (table.bytes + 8 + i * arch->word_size, arch->word_size);
  if (table.header[HEADER_TEXT] == 0)
    table.header[HEADER_TEXT] = find_text (elf);
  if (table.header[HEADER_TEXT] == 0 || table.header[HEADER_N_FUNCTIONS] > table.size / 8)
    return NULL;
  return g_memdup2 (&table, sizeof table);
}

/* The index holds pairs of a start and a record's offset, and then the end of the last function. */
static gboolean
find_function (const EmberGoFrames *table, guint64 pc, guint64 *record, guint64 *into)
{
  guint64 index = table->header[HEADER_FUNCTIONS];
  guint64 low = 0, high = table->header[HEADER_N_FUNCTIONS];

  if (pc < number_at (table, index) || pc >= number_at (table, index + high * 8))
    return FALSE;
  while (high - low > 1) {
    guint64 middle = low + (high - low) / 2;
    if (number_at (table, index + middle * 8) <= pc)
      low = middle;
    else
      high = middle;
  }
  *record = index + number_at (table, index + low * 8 + 4);
  *into = pc - number_at (table, index + low * 8);
  return TRUE;
}

static guint32
read_varint (const EmberGoFrames *table, guint64 *offset)
{
  guint32 value = 0;

  for (guint shift = 0; shift < 32; shift += 7) {
    guint8 byte = byte_at (table, (*offset)++);
    value |= (guint32) (byte & 0x7f) << shift;
    if (byte < 0x80)
      break;
  }
  return value;
}

/* How far the stack pointer has moved since the function's entry, or -1. The table holds pairs of
 * a change, in zig-zag encoding, and the number of instructions for which it lasts. */
static gint64
frame_size_at (const EmberGoFrames *table, guint64 record, guint64 into)
{
  guint32 start = number_at (table, record + FUNCTION_FRAME_SIZES);
  guint64 offset = table->header[HEADER_PC_TABLES] + start, end = 0;
  gint64 size = -1;

  for (guint32 change; start != 0 && (change = read_varint (table, &offset)) != 0;) {
    size += change & 1 ? -(gint64) (change >> 1) - 1 : (gint64) (change >> 1);
    end += (guint64) read_varint (table, &offset) * table->instruction_size;
    if (into < end)
      return size < G_MAXINT32 / 2 ? size : -1;
  }
  return -1;
}

static gboolean
is_named (const EmberGoFrames *table, guint64 record, const char *name)
{
  guint64 offset = table->header[HEADER_NAMES] + number_at (table, record + FUNCTION_NAME);
  gsize size = strlen (name) + 1;

  return offset <= table->size - size && memcmp (table->bytes + offset, name, size) == 0;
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
  guint64 record, into;

  if (!find_function (table, address - table->header[HEADER_TEXT], &record, &into))
    return FALSE;

  guint flags = byte_at (table, record + table->flags_offset);
  gint64 size = frame_size_at (table, record, into);

  if (is_root (table, record, flags)) {
    *rule = (EmberRule){ .kind = EMBER_RULE_ROOT };
  } else if (size < 0) {
    return FALSE;
  } else if (flags & FLAG_WRITES_SP) {
    /* It may be on another stack by now. If it has a frame, the frame pointer leads back. */
    *rule = (EmberRule){ .kind = size > 0 ? EMBER_RULE_NONE : EMBER_RULE_OPAQUE };
  } else {
    describe_frame (table->arch, (gint32) size, rule);
    /* A signal handler makes it look as if the interrupted instruction had called these. */
    if (is_named (table, record, "runtime.asyncPreempt") ||
        is_named (table, record, "runtime.sigpanic"))
      rule->flags |= EMBER_RULE_INTERRUPTS;
  }
  return TRUE;
}
