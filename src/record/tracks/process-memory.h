/* The resident and virtual memory of the recorded processes: /proc/PID/status.
 *
 * It is a source like the others, but is told which processes to read and keeps its own pace: quick
 * at first, so that a short program is seen, and slow for a process whose memory stands still. A
 * peak between two readings is known from the kernel's high-water mark. */
#pragma once

#include "record/tracks/source.h"

#define EMBER_MAX_WATCHED_PROCESSES 512

typedef struct _EmberProcessMemory EmberProcessMemory;

EmberProcessMemory *ember_process_memory_new (const EmberRoots *roots);
void ember_process_memory_free (EmberProcessMemory *memory);

/* Until it ends. @is_new says that it began during the recording; what such a process starts in
 * the first moments is watched too. FALSE if there is no room. Any thread may call it. */
gboolean ember_process_memory_watch (EmberProcessMemory *memory, gint32 pid, gboolean is_new);

/* Reads a bounded number of those that are due. Returns when to call it again. Any thread may. */
gint64 ember_process_memory_poll (EmberProcessMemory *memory, gint64 time_ns,
                                  EmberReadings *readings);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (EmberProcessMemory, ember_process_memory_free)
