/* Chooses and gathers what a capture carries of its hot functions. docs/source.md has the rule. */
#pragma once

#include "symbols/symbolizer.h"

/* All that the named @profile carries already, and what @symbolizer can add. With @no_source, now
 * or when the capture was made, there is machine code only. Stops early when cancelled. */
EmberEmbedded *ember_symbolizer_embed (EmberSymbolizer *symbolizer, const EmberProfile *profile,
                                       gboolean no_source, GCancellable *cancellable);

/* The machine code that @profile carries, and no source. */
EmberEmbedded *ember_embedded_without_source (const EmberProfile *profile);
