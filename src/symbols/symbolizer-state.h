/* What lasts from one naming to the next. Private to symbolizer.c and naming.c. */
#pragma once

#include "profile/pair-index.h"
#include "symbols/jit.h"
#include "symbols/kallsyms.h"
#include "symbols/module-files.h"
#include "symbols/symbolizer.h"

typedef struct {
  EmberSink sink; /* with a table of its own; empty until the module is described */
  EmberBinary *provided;
  int root_fd;
  EmberJit *jit;

  gboolean searched;      /* for its files, whether or not any were found */
  EmberBinaryFiles found; /* until the namer is made of them */
  EmberBinaryNamer *namer;
  EmberNaming naming;
  EmberPairIndex resolved; /* from an offset to a frame of the table */
} EmberNamedModule;

struct _EmberSymbolizer {
  EmberFinder *finder;
  EmberDebuginfod *servers;
  GHashTable *modules;    /* by id */
  GThreadPool *foresight; /* has the modules that were foreseen, until it is stopped */

  GMutex kallsyms_lock;
  int kallsyms_fd;
  gboolean kallsyms_read;
  EmberKallsyms *kallsyms;
};

EmberNamedModule *ember_symbolizer_get_module (EmberSymbolizer *symbolizer, EmberModuleId id);
/* Likewise, and fills its sink. */
EmberNamedModule *ember_symbolizer_describe_module (EmberSymbolizer *symbolizer,
                                                    const EmberProfile *profile, EmberModuleId id);

/* Waits for the module that is being read in the background, and leaves the others for later. */
void ember_symbolizer_stop_foreseeing (EmberSymbolizer *symbolizer);

/* Fills module->found, unless the files have been looked for. For one thread at a time. */
void ember_symbolizer_find_files (EmberSymbolizer *symbolizer, EmberNamedModule *module,
                                  const EmberModule *recorded, GCancellable *cancellable);

/* Makes a namer of the files that were found, if any. */
void ember_named_module_open (EmberNamedModule *module);
void ember_named_module_forget (EmberNamedModule *module);
EmberJit *ember_named_module_get_jit (EmberNamedModule *module);

static inline gboolean
ember_module_has_file (const EmberModule *module)
{
  return module->kind == EMBER_MODULE_FILE || module->kind == EMBER_MODULE_VDSO;
}
