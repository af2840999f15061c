#include "import/pprof/wire.h"

#include <string.h>

#define MAX_FIELD_NUMBER ((1 << 29) - 1)

gboolean
ember_wire_take_header (EmberWire *wire, EmberWireField *field)
{
  guint64 key;

  if (wire->next == wire->end || !ember_wire_take_number (wire, &key))
    return FALSE;
  if (key >> 3 == 0 || key >> 3 > MAX_FIELD_NUMBER)
    return ember_wire_fail (wire);

  *field = (EmberWireField){ (guint32) (key >> 3), (EmberWireType) (key & 7), 0, { 0 } };
  if (field->type == EMBER_WIRE_NUMBER || field->type == EMBER_WIRE_BYTES)
    return ember_wire_take_number (wire, &field->value);

  /* No field of a profile has these types, but one of a later version may. */
  gssize size = field->type == EMBER_WIRE_FIXED_64 ? 8 : 4;
  if ((field->type != EMBER_WIRE_FIXED_64 && field->type != EMBER_WIRE_FIXED_32) ||
      wire->end - wire->next < size)
    return ember_wire_fail (wire);
  wire->next += size;
  return TRUE;
}

gboolean
ember_wire_take_field (EmberWire *wire, EmberWireField *field)
{
  if (!ember_wire_take_header (wire, field))
    return FALSE;
  if (field->type != EMBER_WIRE_BYTES)
    return TRUE;
  if (field->value > (guint64) (wire->end - wire->next))
    return ember_wire_fail (wire);
  field->body = (EmberWire){ wire->next, wire->next + field->value, FALSE };
  wire->next += field->value;
  return TRUE;
}

gboolean
ember_wire_read_numbers (EmberWire wire, guint64 *numbers, guint n)
{
  EmberWireField field;

  memset (numbers, 0, n * sizeof *numbers);
  while (ember_wire_take_field (&wire, &field))
    if (field.number < n && field.type == EMBER_WIRE_NUMBER)
      numbers[field.number] = field.value;
  return !wire.is_bad;
}

gboolean
ember_wire_append_repeated (EmberWireField *field, GArray *numbers)
{
  guint64 batch[64];

  if (field->type == EMBER_WIRE_NUMBER)
    g_array_append_val (numbers, field->value);
  while (field->body.next != field->body.end) {
    guint n = 0;

    while (n < G_N_ELEMENTS (batch) && field->body.next != field->body.end &&
           ember_wire_take_number (&field->body, &batch[n]))
      n++;
    g_array_append_vals (numbers, batch, n);
  }
  return !field->body.is_bad;
}
