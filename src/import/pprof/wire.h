/* The wire format of protocol buffers. protobuf-c is not used, as it needs a whole message in
 * memory and then some ten times as much for what it makes of it. */
#pragma once

#include <glib.h>

typedef enum {
  EMBER_WIRE_NUMBER = 0,
  EMBER_WIRE_FIXED_64 = 1,
  EMBER_WIRE_BYTES = 2,
  EMBER_WIRE_FIXED_32 = 5,
} EmberWireType;

#define EMBER_WIRE_MAX_HEADER 20 /* a field's key, and its number or length */

/* Bytes that are being read. After a fault it is empty, and is_bad. */
typedef struct {
  const guint8 *next;
  const guint8 *end;
  gboolean is_bad;
} EmberWire;

typedef struct {
  guint32 number;
  EmberWireType type;
  guint64 value;  /* or the length of the bytes */
  EmberWire body; /* empty unless they are bytes */
} EmberWireField;

static inline gboolean
ember_wire_fail (EmberWire *wire)
{
  wire->next = wire->end;
  wire->is_bad = TRUE;
  return FALSE;
}

static inline gboolean
ember_wire_take_number (EmberWire *wire, guint64 *value)
{
  *value = 0;
  for (guint shift = 0; shift < 64 && wire->next < wire->end; shift += 7) {
    *value |= (guint64) (*wire->next & 0x7f) << shift;
    if (*wire->next++ < 0x80)
      return TRUE;
  }
  return ember_wire_fail (wire);
}

/* Leaves the bytes of a field where they are. FALSE at the end, or at a fault. */
gboolean ember_wire_take_header (EmberWire *wire, EmberWireField *field);
gboolean ember_wire_take_field (EmberWire *wire, EmberWireField *field);

/* Reads the number fields 1 to @n - 1 of a message into their places in @numbers. */
gboolean ember_wire_read_numbers (EmberWire wire, guint64 *numbers, guint n);

/* Appends to @numbers, of guint64, a repeated field that is packed or not. */
gboolean ember_wire_append_repeated (EmberWireField *field, GArray *numbers);
