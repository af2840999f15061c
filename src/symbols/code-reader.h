/* Reads whole functions from a module's files, with what is known of each instruction. */
#pragma once

#include "symbols/symbolizer.h"

/* Adds to @into the function that holds @frame, and the parts of it that lie apart, unless @into
 * has them. The bytes come from the recorded build of the binary, or else from the capture. Adds
 * nothing, and returns FALSE, if neither is at hand or they are more than @max_size. */
gboolean ember_symbolizer_read_code (EmberSymbolizer *symbolizer, const EmberProfile *profile,
                                     EmberFrameId frame, gsize max_size, EmberEmbedded *into,
                                     GCancellable *cancellable);

/* The MD5 that the debug information of @frame's module gives for the file @path, if it is at hand
 * and has one. It lasts until the symbolizer is next used. */
const guint8 *ember_symbolizer_find_checksum (EmberSymbolizer *symbolizer,
                                              const EmberProfile *profile, EmberFrameId frame,
                                              const char *path);
