/* What the readers of code and source need of a symbolizer. Private to this module. */
#pragma once

#include "symbols/binary-namer.h"
#include "symbols/symbolizer.h"

/* NULL if @module has no files, or they are not found. It lasts until the next such call. */
EmberBinaryNamer *ember_symbolizer_get_namer (EmberSymbolizer *symbolizer,
                                              const EmberProfile *profile, EmberModuleId module,
                                              GCancellable *cancellable);

/* The names that the ids of @module's namer belong to. */
EmberNames *ember_symbolizer_get_table (EmberSymbolizer *symbolizer, EmberModuleId module);

/* The root of the other mount namespace in which @module was seen, or -1. */
int ember_symbolizer_get_root (EmberSymbolizer *symbolizer, EmberModuleId module);
