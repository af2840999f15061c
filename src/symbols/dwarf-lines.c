#include "symbols/dwarf-lines.h"

#include <dwarf.h>

#include "binary/sections.h"
#include "symbols/dwarf-spelling.h"
#include "symbols/reader.h"

#define MD5_SIZE 16
#define MAX_OPCODE 255

typedef struct {
  Dwarf *dwarf;
  EmberReader reader; /* ends with the table, and stands at its list of directories */
  guint version;
  gsize offset_size;
  guint64 program; /* where that starts */
  guint instruction_size;
  int line_base;
  guint line_range;
  guint first_special;      /* opcode */
  const guint8 *n_operands; /* of the opcodes from 1 to before that */
} Header;

/* libdw has inflated a ".zdebug" section in place. */
static EmberReader
open_section (Dwarf *dwarf, const char *name)
{
  static const char *const spellings[][2] = { { ".", "" }, { ".", ".dwo" }, { ".z", "" } };
  Elf_Data *data = NULL;

  for (gsize i = 0; dwarf != NULL && data == NULL && i < G_N_ELEMENTS (spellings); i++) {
    g_autofree char *whole = g_strconcat (spellings[i][0], name, spellings[i][1], NULL);

    data = ember_elf_read_section (dwarf_getelf (dwarf), whole, NULL);
  }
  return data != NULL ? (EmberReader){ .bytes = data->d_buf, .size = data->d_size }
                      : (EmberReader){ 0 };
}

static const guint8 *
take_bytes (EmberReader *reader, guint64 size)
{
  if (reader->at > reader->size || size > reader->size - reader->at) {
    reader->failed = TRUE;
    return NULL;
  }
  reader->at += size;
  return reader->bytes + (reader->at - size);
}

static const char *
take_string (EmberReader *reader)
{
  const char *text = ember_reader_get_string (reader, reader->at);

  reader->failed |= text == NULL;
  reader->at += text != NULL ? strlen (text) + 1 : 0;
  return text;
}

static gboolean
read_header (Dwarf_Die *unit, Header *header)
{
  EmberReader *reader = &header->reader;
  Dwarf_Attribute attribute;
  Dwarf_Word start;

  if (dwarf_formudata (dwarf_attr (unit, DW_AT_stmt_list, &attribute), &start) != 0)
    return FALSE;
  header->dwarf = dwarf_cu_getdwarf (unit->cu);
  *reader = open_section (header->dwarf, "debug_line");

  guint64 length = ember_reader_take_at (reader, start, 4);
  header->offset_size = length == G_MAXUINT32 ? 8 : 4;
  if (header->offset_size == 8)
    length = ember_reader_take (reader, 8);
  if (reader->failed || length > reader->size - reader->at)
    return FALSE;
  reader->size = reader->at + length;

  header->version = (guint) ember_reader_take (reader, 2);
  if (header->version >= 5)
    ember_reader_take (reader, 2); /* the sizes of an address and a segment */
  length = ember_reader_take (reader, header->offset_size);
  header->program = reader->at + MIN (length, reader->size);
  header->instruction_size = (guint) ember_reader_take (reader, 1);
  /* Operations in an instruction, which is for VLIW; and whether rows start statements. */
  ember_reader_take (reader, header->version >= 4 ? 2 : 1);
  header->line_base = (int) ember_extend_sign (ember_reader_take (reader, 1), 8);
  header->line_range = (guint) ember_reader_take (reader, 1);
  header->first_special = (guint) ember_reader_take (reader, 1);
  header->n_operands = take_bytes (reader, (guint64) header->first_special - 1);
  return !reader->failed && header->version >= 2 && header->version <= 5 && header->line_range > 0;
}

/* Before DWARF 5, each list ends with an empty name, and lacks its entry 0. */
static void
read_old_lists (Header *header, Dwarf_Die *unit, GArray *files)
{
  g_autoptr (GPtrArray) directories = g_ptr_array_new ();
  EmberReader *reader = &header->reader;
  const char *name;

  g_ptr_array_add (directories, (gpointer) ember_die_get_string (unit, DW_AT_comp_dir));
  while ((name = take_string (reader)) != NULL && name[0] != '\0')
    g_ptr_array_add (directories, (gpointer) name);

  g_array_set_size (files, 1);
  while ((name = take_string (reader)) != NULL && name[0] != '\0') {
    guint64 directory = ember_reader_take_uleb (reader);

    ember_reader_take_uleb (reader); /* its time */
    ember_reader_take_uleb (reader); /* and size */
    if (reader->failed || directory >= directories->len)
      return;
    g_array_append_vals (files, &(EmberLineFile){ directories->pdata[directory], name, NULL }, 1);
  }
}

typedef struct {
  const char *text;
  guint64 number;
  const guint8 *md5;
} Value;

static Value
take_value (Header *header, const EmberReader *line_strings, guint64 form)
{
  EmberReader *reader = &header->reader;
  Value value = { 0 };

  switch (form) {
  case DW_FORM_string:
    value.text = take_string (reader);
    break;
  case DW_FORM_line_strp:
    value.text =
        ember_reader_get_string (line_strings, ember_reader_take (reader, header->offset_size));
    break;
  case DW_FORM_strp:
    value.text =
        dwarf_getstring (header->dwarf, ember_reader_take (reader, header->offset_size), NULL);
    break;
  case DW_FORM_udata:
    value.number = ember_reader_take_uleb (reader);
    break;
  case DW_FORM_data1:
  case DW_FORM_data2:
    value.number = ember_reader_take (reader, form == DW_FORM_data1 ? 1 : 2);
    break;
  case DW_FORM_data4:
  case DW_FORM_data8:
    value.number = ember_reader_take (reader, form == DW_FORM_data4 ? 4 : 8);
    break;
  case DW_FORM_data16:
    value.md5 = take_bytes (reader, MD5_SIZE);
    break;
  case DW_FORM_block:
    take_bytes (reader, ember_reader_take_uleb (reader));
    break;
  default:
    reader->failed = TRUE;
  }
  return value;
}

/* A list of DWARF 5 starts with the kind and form of each field of its entries. @directories is
 * NULL if they are what it lists. */
static void
read_list (Header *header, const GArray *directories, GArray *entries)
{
  const EmberReader line_strings = open_section (header->dwarf, "debug_line_str");
  EmberReader *reader = &header->reader;
  guint64 n_fields = ember_reader_take (reader, 1);
  const EmberReader first_field = *reader;

  for (guint64 i = 0; i < 2 * n_fields; i++)
    ember_reader_take_uleb (reader);

  for (guint64 n = ember_reader_take_uleb (reader); n > 0 && n_fields > 0; n--) {
    EmberReader fields = first_field;
    EmberLineFile entry = { 0 };

    for (guint64 i = 0; i < n_fields; i++) {
      guint64 kind = ember_reader_take_uleb (&fields);
      Value value = take_value (header, &line_strings, ember_reader_take_uleb (&fields));

      if (kind == DW_LNCT_path)
        entry.name = value.text;
      else if (kind == DW_LNCT_MD5)
        entry.md5 = value.md5;
      else if (kind == DW_LNCT_directory_index && directories && value.number < directories->len)
        entry.directory = g_array_index (directories, EmberLineFile, value.number).name;
    }
    if (reader->failed)
      return;
    g_array_append_val (entries, entry);
  }
}

GArray *
ember_line_files_read (Dwarf_Die *unit)
{
  GArray *files = g_array_new (FALSE, TRUE, sizeof (EmberLineFile));
  Header header;

  if (!read_header (unit, &header))
    return files;
  if (header.version < 5) {
    read_old_lists (&header, unit, files);
  } else {
    g_autoptr (GArray) directories = g_array_new (FALSE, FALSE, sizeof (EmberLineFile));

    read_list (&header, NULL, directories);
    read_list (&header, directories, files);
  }
  return files;
}

struct _EmberLineRows {
  EmberLineRow *rows;
  guint32 len;
  guint32 capacity;
  EmberRanges sequences; /* values are indices of starts */
  GArray *starts;        /* the first row of each sequence, and then the end of the last */
};

static guint32
get_open_start (const EmberLineRows *self)
{
  return g_array_index (self->starts, guint32, self->starts->len - 1);
}

/* Most rows give way to another at their address, or differ from the last only in their column. */
static void
add_row (EmberLineRows *self, const EmberLineRow *row)
{
  guint32 first = get_open_start (self);

  if (self->len > first && self->rows[self->len - 1].address == row->address)
    self->len--;
  if (self->len > first && self->rows[self->len - 1].line == row->line &&
      self->rows[self->len - 1].file == row->file)
    return;
  if (self->len == self->capacity) {
    if (self->capacity > G_MAXINT32 / 2)
      return;
    self->capacity *= 2;
    self->rows = g_renew (EmberLineRow, self->rows, self->capacity);
  }
  self->rows[self->len++] = *row;
}

static void
end_sequence (EmberLineRows *self, guint64 code_start, guint64 end)
{
  guint32 first = get_open_start (self);

  if (self->len > first && self->rows[first].address >= code_start) {
    ember_ranges_add (&self->sequences, self->rows[first].address, end, self->starts->len - 1);
    g_array_append_vals (self->starts, &(guint32){ self->len }, 1);
  } else {
    self->len = first;
  }
}

static guint32
take_signed (EmberReader *reader)
{
  guint64 start = reader->at, value = ember_reader_take_uleb (reader);

  return (guint32) ember_extend_sign (value, (guint) CLAMP (7 * (reader->at - start), 1, 64));
}

/* Returns whether it ends a sequence. */
static gboolean
run_extended (EmberReader *reader, EmberLineRow *row)
{
  guint64 size = ember_reader_take_uleb (reader);
  const guint8 *bytes = take_bytes (reader, size);

  if (bytes == NULL || size == 0)
    return FALSE;
  if (bytes[0] == DW_LNE_set_address && size - 1 <= sizeof row->address)
    row->address =
        ember_reader_take (&(EmberReader){ .bytes = bytes + 1, .size = size - 1 }, size - 1);
  return bytes[0] == DW_LNE_end_sequence;
}

static void
run_program (EmberLineRows *self, const Header *header, guint64 code_start)
{
  const EmberLineRow initial = { 0, 1, 1 };
  EmberReader reader = header->reader;
  EmberLineRow row = initial;
  guint64 step = header->instruction_size;

  for (reader.at = header->program; reader.at < reader.size && !reader.failed;) {
    guint opcode = reader.bytes[reader.at++];

    if (opcode >= header->first_special) {
      row.address += (opcode - header->first_special) / header->line_range * step;
      row.line +=
          (guint32) header->line_base + (opcode - header->first_special) % header->line_range;
      add_row (self, &row);
      continue;
    }
    switch (opcode) {
    case 0:
      if (run_extended (&reader, &row)) {
        end_sequence (self, code_start, row.address);
        row = initial;
      }
      break;
    case DW_LNS_copy:
      add_row (self, &row);
      break;
    case DW_LNS_advance_pc:
      row.address += ember_reader_take_uleb (&reader) * step;
      break;
    case DW_LNS_advance_line:
      row.line += take_signed (&reader);
      break;
    case DW_LNS_set_file:
      row.file = (guint32) ember_reader_take_uleb (&reader);
      break;
    case DW_LNS_const_add_pc:
      row.address += (MAX_OPCODE - header->first_special) / header->line_range * step;
      break;
    case DW_LNS_fixed_advance_pc:
      row.address += ember_reader_take (&reader, 2);
      break;
    default:
      for (guint i = 0; i < header->n_operands[opcode - 1]; i++)
        ember_reader_take_uleb (&reader);
    }
  }
}

EmberLineRows *
ember_line_rows_read (Dwarf_Die *unit, guint64 code_start)
{
  EmberLineRows *self = g_new0 (EmberLineRows, 1);
  Header header;

  self->starts = g_array_set_size (g_array_new (FALSE, TRUE, sizeof (guint32)), 1);
  self->capacity = 256;
  self->rows = g_new0 (EmberLineRow, self->capacity);
  if (read_header (unit, &header))
    run_program (self, &header, code_start);
  self->rows = g_renew (EmberLineRow, self->rows, self->len);
  ember_ranges_sort (&self->sequences);
  return self;
}

void
ember_line_rows_free (EmberLineRows *rows)
{
  g_free (rows->rows);
  ember_ranges_clear (&rows->sequences);
  g_array_unref (rows->starts);
  g_free (rows);
}

const EmberLineRow *
ember_line_rows_find (const EmberLineRows *rows, guint64 address)
{
  const EmberRange *sequence = ember_ranges_find (&rows->sequences, address);

  if (sequence == NULL)
    return NULL;

  guint32 low = g_array_index (rows->starts, guint32, sequence->value);
  guint32 high = g_array_index (rows->starts, guint32, sequence->value + 1);
  while (high - low > 1) {
    guint32 middle = low + (high - low) / 2;

    if (rows->rows[middle].address <= address)
      low = middle;
    else
      high = middle;
  }
  return &rows->rows[low];
}
