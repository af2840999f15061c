#include "binary/decoder.h"

#include <dlfcn.h>

static gpointer
load (gpointer unused)
{
  static EmberCapstone capstone;
  gpointer handle = dlopen (EMBER_CAPSTONE_SONAME, RTLD_NOW | RTLD_LOCAL);

#define LOAD(name) ((capstone.name = dlsym (handle, "cs_" #name)) != NULL)
  gboolean loaded = handle != NULL && LOAD (open) && LOAD (close) && LOAD (option) &&
                    LOAD (malloc) && LOAD (free) && LOAD (disasm_iter) && LOAD (regs_access) &&
                    LOAD (insn_group);
#undef LOAD
  return loaded ? &capstone : NULL;
}

const EmberCapstone *
ember_capstone_get (void)
{
  static GOnce once = G_ONCE_INIT;

  return g_once (&once, load, NULL);
}
