#include "unwind/code.h"

void
ember_code_clear (EmberCode *code)
{
  g_clear_pointer (&code->decoder, code->arch->free_decoder);
}

static void
fill_window (EmberCode *code, guint64 offset)
{
  gsize missing = offset < EMBER_CODE_REACH ? EMBER_CODE_REACH - offset : 0;

  memset (code->window, 0, sizeof code->window);
  ember_binary_read (code->binary, offset + missing - EMBER_CODE_REACH, code->window + missing,
                     sizeof code->window - missing);
  code->offset = offset;
  code->filled = TRUE;
}

EmberCodeView
ember_code_view (EmberCode *code, guint64 address)
{
  static const guint8 nothing[2 * EMBER_CODE_REACH];
  guint64 offset;

  /* A call may be the last thing in its segment. */
  if (!ember_binary_address_to_offset (code->binary, address, &offset)) {
    if (!ember_binary_address_to_offset (code->binary, address - 1, &offset))
      return (EmberCodeView){ address, nothing + EMBER_CODE_REACH };
    offset++;
  }
  if (!code->filled || offset < code->offset ||
      offset - code->offset > sizeof code->window - sizeof nothing)
    fill_window (code, offset);
  return (EmberCodeView){ address, code->window + EMBER_CODE_REACH + (offset - code->offset) };
}

void
ember_code_decode (EmberCode *code, guint64 address, EmberInstruction *instruction)
{
  code->arch->decode (&code->decoder, ember_code_view (code, address), instruction);
}
