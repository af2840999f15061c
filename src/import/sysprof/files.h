/* The files that a Sysprof capture carries, as far as they help with names. */
#pragma once

#include "import/import.h"
#include "ingest/sysprof/frame.h"

typedef struct _EmberSysprofFiles EmberSysprofFiles;

EmberSysprofFiles *ember_sysprof_files_new (void);
void ember_sysprof_files_free (EmberSysprofFiles *files);

void ember_sysprof_files_add_chunk (EmberSysprofFiles *files, const EmberSysprofFrame *frame);
/* Fails if there were too many bytes of them. */
gboolean ember_sysprof_files_check (const EmberSysprofFiles *files, GError **error);

/* Decompressed; or NULL. */
GBytes *ember_sysprof_files_read (EmberSysprofFiles *files, const char *path);

/* The names that Sysprof found for the addresses in the capture. */
void ember_sysprof_files_load_symbols (EmberSysprofFiles *files, gboolean is_big_endian);
const char *ember_sysprof_files_find_symbol (const EmberSysprofFiles *files, gint32 pid,
                                             guint64 address);

/* Where the host had what @pid saw as @path, going by their mounts; or NULL. */
char *ember_sysprof_files_find_on_host (EmberSysprofFiles *files, gint32 pid, const char *path);

/* @path under the folder @to instead of @from; or NULL if it is not under that. */
char *ember_sysprof_move_path (const char *path, const char *from, const char *to);
