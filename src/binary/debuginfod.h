/* Files from the debuginfod servers that the user has configured, through libdebuginfod. */
#pragma once

#include "binary/binary.h"

typedef enum {
  EMBER_DOWNLOAD_BINARY,
  EMBER_DOWNLOAD_DEBUG_FILE,
} EmberDownload;

typedef struct _EmberDebuginfod EmberDebuginfod;

/* Whether @build_id, which may be NULL, is safe to put into a path or a URL. */
gboolean ember_build_id_is_valid (const char *build_id);

gboolean ember_debuginfod_is_configured (void);

/* Where an earlier download would lie, be it Emberline's or a debugger's. NULL if no server is
 * configured. @build_id is valid. */
char *ember_debuginfod_get_cache_path (const char *build_id, EmberDownload what);

/* Cheap: nothing is loaded before the first download. One thread uses a client at a time. */
EmberDebuginfod *ember_debuginfod_new (void);
void ember_debuginfod_free (EmberDebuginfod *client);

/* The file, checked to have @build_id; or NULL. Blocks, but heeds @cancellable within a second.
 * After the servers proved unreachable, this client does not ask them again. */
EmberBinary *ember_debuginfod_download (EmberDebuginfod *client, const char *build_id,
                                        EmberDownload what, GCancellable *cancellable);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (EmberDebuginfod, ember_debuginfod_free)
