#include "symbols/dwarf-checksums.h"

#include <dwarf.h>

static void
skip_value (EmberReader *reader, guint64 form, gsize offset_size)
{
  switch (form) {
  case DW_FORM_string:
    while (ember_reader_take (reader, 1) != 0)
      continue;
    break;
  case DW_FORM_strp:
  case DW_FORM_line_strp:
    ember_reader_take (reader, offset_size);
    break;
  case DW_FORM_udata:
    ember_reader_take_uleb (reader);
    break;
  case DW_FORM_data1:
  case DW_FORM_data2:
    ember_reader_take (reader, form == DW_FORM_data1 ? 1 : 2);
    break;
  case DW_FORM_data16:
    ember_reader_take (reader, 8);
    ember_reader_take (reader, 8);
    break;
  default:
    reader->failed = TRUE;
  }
}

/* A list starts with the kind and form of each field of its entries. Returns the checksum of entry
 * @index, and leaves @reader after the list if there is none. */
static const guint8 *
read_list (EmberReader *reader, gsize offset_size, guint64 index)
{
  guint64 n_fields = ember_reader_take (reader, 1);
  const EmberReader first_field = *reader;

  for (guint64 i = 0; i < 2 * n_fields; i++)
    ember_reader_take_uleb (reader);

  guint64 n_entries = ember_reader_take_uleb (reader);
  for (guint64 entry = 0; entry < n_entries && n_fields > 0 && !reader->failed; entry++) {
    EmberReader fields = first_field;

    for (guint64 i = 0; i < n_fields; i++) {
      guint64 kind = ember_reader_take_uleb (&fields), form = ember_reader_take_uleb (&fields);
      guint64 at = reader->at;

      skip_value (reader, form, offset_size);
      if (entry == index && kind == DW_LNCT_MD5 && form == DW_FORM_data16 && !reader->failed)
        return reader->bytes + at;
    }
  }
  return NULL;
}

const guint8 *
ember_line_table_find_checksum (EmberReader reader, guint64 index)
{
  gsize offset_size = ember_reader_take (&reader, 4) == G_MAXUINT32 ? 8 : 4;

  reader.at += offset_size == 8 ? 8 : 0;
  if (ember_reader_take (&reader, 2) != 5)
    return NULL;

  /* Past two sizes, the header's length, and five parameters of the line program. */
  guint64 n_opcodes = ember_reader_take_at (&reader, reader.at + 2 + offset_size + 5, 1);
  reader.at += MAX (n_opcodes, 1) - 1;
  read_list (&reader, offset_size, G_MAXUINT64); /* of directories */
  return read_list (&reader, offset_size, index);
}
