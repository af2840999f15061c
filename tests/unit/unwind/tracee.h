/* A program that runs one instruction at a time: under ptrace, or for arm64 under QEMU. */
#pragma once

#include <gio/gio.h>

#include "unwind/unwind.h"

typedef struct {
  EmberArch arch;
  GPid pid;
  int memory;
  GSocket *debugger; /* QEMU's */

  /* As perf would report them. */
  guint64 register_mask;
  guint64 registers[33];
  guint64 pc, sp, fp, lr;
  guint word_size;

  int pending_signal; /* the next step enters its handler */
} Tracee;

/* Leaves it before its very first instruction. */
void tracee_start (Tracee *tracee, EmberArch arch, char **argv);

void tracee_run_to (Tracee *tracee, guint64 address);

/* FALSE once it has exited, which it must do with status 0. */
gboolean tracee_step (Tracee *tracee);

gsize tracee_read (const Tracee *tracee, guint64 address, gpointer buffer, gsize size);
gboolean tracee_read_word (const Tracee *tracee, guint64 address, guint64 *word);
