/* Capstone, loaded on first use: relocating its tables would slow down every start. */
#pragma once

#include <capstone.h>
#include <glib.h>

#define EMBER_CAPSTONE_SONAME "libcapstone.so." G_STRINGIFY (CS_API_MAJOR)

typedef struct {
  __typeof__ (cs_open) *open;
  __typeof__ (cs_close) *close;
  __typeof__ (cs_option) *option;
  __typeof__ (cs_malloc) *malloc;
  __typeof__ (cs_free) *free;
  __typeof__ (cs_disasm_iter) *disasm_iter;
  __typeof__ (cs_regs_access) *regs_access;
  __typeof__ (cs_insn_group) *insn_group;
} EmberCapstone;

/* NULL if it is not installed. For any thread. */
const EmberCapstone *ember_capstone_get (void);
