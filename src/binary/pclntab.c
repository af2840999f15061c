/* The layout is that of pcHeader and functab in Go's src/runtime. */
#include "binary/pclntab.h"

#include <string.h>

#include "binary/sections.h"

#define MAGIC_1_18 0xfffffff0
#define MAGIC_1_20 0xfffffff1
#define MIN_SIZE 72

guint64
ember_pclntab_get (const EmberPclntab *table, guint64 offset, gsize size)
{
  guint64 value = 0;

  if (offset <= table->size - size)
    memcpy (&value, table->bytes + offset, size);
  return GUINT64_FROM_LE (value);
}

gboolean
ember_pclntab_read (Elf *elf, EmberPclntab *table)
{
  GElf_Shdr header;
  Elf_Data *data = ember_elf_read_section (elf, ".gopclntab", &header);

  if (data == NULL)
    data = ember_elf_read_section (elf, ".data.rel.ro.gopclntab", &header);
  if (data == NULL || data->d_buf == NULL || data->d_size < MIN_SIZE)
    return FALSE;

  *table = (EmberPclntab){ .bytes = data->d_buf, .size = data->d_size, .address = header.sh_addr };
  guint64 magic = ember_pclntab_get (table, 0, 4), n_files;
  table->since_1_20 = magic == MAGIC_1_20;
  table->instruction_size = table->bytes[6];
  table->word_size = table->bytes[7];
  if ((magic != MAGIC_1_18 && magic != MAGIC_1_20) ||
      (table->word_size != 4 && table->word_size != 8))
    return FALSE;

  guint64 *const words[] = {
    &table->n_functions, &n_files,      &table->text,     &table->names,
    &table->units,       &table->files, &table->programs, &table->functions
  };
  for (gsize i = 0; i < G_N_ELEMENTS (words); i++)
    *words[i] = ember_pclntab_get (table, 8 + i * table->word_size, table->word_size);
  return table->n_functions <= table->size / 8;
}

/* The index holds pairs of a start and a record's offset, and then the end of the last function. */
static guint64
get_start (const EmberPclntab *table, guint64 index)
{
  return table->text + ember_pclntab_get (table, table->functions + index * 8, 4);
}

gboolean
ember_pclntab_find_function (const EmberPclntab *table, guint64 address, EmberGoFunction *function)
{
  guint64 low = 0, high = table->n_functions;

  if (address < get_start (table, low) || address >= get_start (table, high))
    return FALSE;
  while (high - low > 1) {
    guint64 middle = low + (high - low) / 2;

    if (get_start (table, middle) <= address)
      low = middle;
    else
      high = middle;
  }
  function->start = get_start (table, low);
  function->end = get_start (table, high);
  function->record =
      table->functions + ember_pclntab_get (table, table->functions + low * 8 + 4, 4);
  return function->record < table->size;
}

static guint32
take_varint (const EmberPclntab *table, guint64 *offset)
{
  guint32 value = 0;

  for (guint shift = 0; shift < 32; shift += 7) {
    guint32 byte = (guint32) ember_pclntab_get (table, (*offset)++, 1);

    value |= (byte & 0x7f) << shift;
    if (byte < 0x80)
      break;
  }
  return value;
}

/* A program is pairs of a change, in zig-zag encoding, and how many instructions it lasts for. */
gint32
ember_pclntab_run_program (const EmberPclntab *table, const EmberGoFunction *function,
                           guint64 program, guint64 address)
{
  guint64 offset = table->programs + program, end = function->start;
  guint32 value = G_MAXUINT32;

  for (gboolean first = TRUE; program != 0; first = FALSE) {
    guint32 change = take_varint (table, &offset);

    if (change == 0 && !first)
      break;
    value += (change & 1) != 0 ? ~(change >> 1) : change >> 1;
    end += (guint64) take_varint (table, &offset) * table->instruction_size;
    if (address < end)
      return (gint32) value;
  }
  return -1;
}
