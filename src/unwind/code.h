/* Reads and decodes the machine code of a binary, by the addresses that its symbols use. */
#pragma once

#include "unwind/arch.h"

typedef struct {
  const EmberArchInfo *arch;
  const EmberBinary *binary;

  gpointer decoder;
  GHashTable *blocks; /* by their number in the file; NULL until one is read */
} EmberCode;

void ember_code_clear (EmberCode *code);

/* Valid until the next call with @code. */
EmberCodeView ember_code_view (EmberCode *code, guint64 address);

void ember_code_decode (EmberCode *code, guint64 address, EmberInstruction *instruction);
