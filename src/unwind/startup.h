/* Knows the code that starts a process or a thread, where no table marks it as a root. */
#pragma once

#include "unwind/code.h"

/* All zeros at first; filled on demand. */
typedef struct {
  gboolean knows_entry;
  guint64 entry_start, entry_end;

  gboolean knows_libc;
  guint64 libc_start_main, exit;
  gint64 start_routine_offset;
} EmberStartup;

/* Whether @address is in the code at which the kernel starts a program or its loader. */
gboolean ember_startup_is_entry (EmberStartup *startup, EmberCode *code, Elf *elf, guint64 address);

/* Whether @return_address follows the C library's call of main() or of a thread's function. */
gboolean ember_startup_is_first_call (EmberStartup *startup, EmberCode *code, Elf *elf,
                                      guint64 return_address);
