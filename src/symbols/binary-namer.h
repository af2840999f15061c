/* Names addresses in one binary, from the best that its files offer. Each table is read once, and
 * only when an address needs it. One thread uses a namer at a time. */
#pragma once

#include "binary/binary.h"
#include "symbols/sink.h"

/* The files of one build. Any may be NULL, but not both of the first two. */
typedef struct {
  EmberBinary *binary;
  EmberBinary *debug_file;
  EmberBinary *shared_debug_file; /* made by dwz */
} EmberBinaryFiles;

void ember_binary_files_clear (EmberBinaryFiles *files);

typedef struct _EmberBinaryNamer EmberBinaryNamer;

/* Refers to the @files and copies @sink, whose names and module name must outlive the namer. */
EmberBinaryNamer *ember_binary_namer_new (const EmberBinaryFiles *files, const EmberSink *sink);
void ember_binary_namer_free (EmberBinaryNamer *namer);

/* Whether one of its files has become another build. Such a namer must not be used again. */
gboolean ember_binary_namer_is_stale (const EmberBinaryNamer *namer);

/* The best that the addresses so far were named from. */
EmberNaming ember_binary_namer_get_naming (const EmberBinaryNamer *namer);

/* Reads the tables that nearly any address will need. */
void ember_binary_namer_load (EmberBinaryNamer *namer);
/* Does at once, and on several threads, what naming these offsets would have to do first. */
void ember_binary_namer_read_ahead (EmberBinaryNamer *namer, const guint64 *offsets, gsize n,
                                    GCancellable *cancellable);

/* Append to the empty @chain, an array of EmberLocation, the function that holds the code and then
 * those inlined into it. There is always one, if only a stand-in. */
void ember_binary_namer_name_address (EmberBinaryNamer *namer, guint64 address, GArray *chain);
void ember_binary_namer_name_offset (EmberBinaryNamer *namer, guint64 offset, GArray *chain);

const EmberBinaryFiles *ember_binary_namer_get_files (const EmberBinaryNamer *namer);
gboolean ember_binary_namer_offset_to_address (const EmberBinaryNamer *namer, guint64 offset,
                                               guint64 *address);

/* The stretch of code around @address that belongs to one function. FALSE if it is not code. */
gboolean ember_binary_namer_find_extent (EmberBinaryNamer *namer, guint64 address, guint64 *start,
                                         guint64 *end);

/* The function at @address, without reading any DWARF. */
EmberFunctionId ember_binary_namer_name_target (EmberBinaryNamer *namer, guint64 address);
/* The function whose address the loader stores at @address, or EMBER_NONE. */
EmberFunctionId ember_binary_namer_name_slot (EmberBinaryNamer *namer, guint64 address);

/* The MD5 of the source file @path, as the unit with the code at @offset has it; or NULL. */
const guint8 *ember_binary_namer_find_checksum (EmberBinaryNamer *namer, guint64 offset,
                                                const char *path);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (EmberBinaryFiles, ember_binary_files_clear)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (EmberBinaryNamer, ember_binary_namer_free)
