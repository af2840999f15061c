/* Reads and decodes the machine code of a binary, by the addresses that its symbols use. */
#pragma once

#include "unwind/arch.h"

typedef struct {
  const EmberArchInfo *arch;
  const EmberBinary *binary;

  gpointer decoder;
  gboolean filled;
  guint64 offset; /* in the file, of window[EMBER_CODE_REACH] */
  guint8 window[512];
} EmberCode;

void ember_code_clear (EmberCode *code);

/* Valid until the next call with @code. */
EmberCodeView ember_code_view (EmberCode *code, guint64 address);

void ember_code_decode (EmberCode *code, guint64 address, EmberInstruction *instruction);
