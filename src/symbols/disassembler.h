/* Machine code as text: x86 in Intel's syntax, and arm64, on any host. Any thread may call this. */
#pragma once

#include <gio/gio.h>

typedef enum {
  EMBER_INSTRUCTION_BRANCHES = 1 << 0, /* a jump or a call to the address in @target */
  EMBER_INSTRUCTION_VIA_SLOT = 1 << 1, /* one to whatever is stored at @target */
  EMBER_INSTRUCTION_SLOW = 1 << 2,     /* it can stall: a load, a division, a barrier */
} EmberInstructionFlags;

typedef struct {
  guint64 address;
  guint64 target;
  guint32 size;
  guint32 flags;  /* EmberInstructionFlags */
  char text[112]; /* "add rax, 1"; or the bytes of what cannot be decoded */
} EmberInstruction;

/* EmberInstructions that cover every byte, in order. @machine is ELF's number. */
GArray *ember_disassemble (guint machine, const guint8 *bytes, gsize size, guint64 address,
                           GError **error);
