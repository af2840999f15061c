/* The recorded kernel: where it and its modules lay, and a list of symbols that holds for it. */
#pragma once

#include "import/perf-data/header.h"

typedef struct _EmberKernel EmberKernel;

/* Both must outlive it. */
EmberKernel *ember_kernel_new (EmberImport *import, const EmberPerfHeader *header);
void ember_kernel_free (EmberKernel *kernel);

void ember_kernel_add_map (EmberKernel *kernel, const EmberPerfMap *map);
/* A PERF_RECORD_KSYMBOL, which names code such as a BPF program. */
void ember_kernel_add_symbol (EmberKernel *kernel, const struct perf_event_header *record);

/* Adds the module to the profile at the first call. */
EmberModuleId ember_kernel_find_module (EmberKernel *kernel, guint64 address);

/* Whether it is the build that runs here. Where the file has no build-id, @otherwise decides. */
gboolean ember_kernel_is_running (const EmberKernel *kernel, gboolean otherwise);

/* Text like /proc/kallsyms with the recorded addresses, or NULL. It is made from the running
 * kernel's if that @is_running, and else from perf's cache or the user's symbol folders. Warns if
 * samples need one, and there is none. */
GBytes *ember_kernel_list_symbols (EmberKernel *kernel, gboolean is_running);

/* Starts to read the running kernel's list, which takes a while, on another thread. */
void ember_kernel_foresee_listing (EmberKernel *kernel);
