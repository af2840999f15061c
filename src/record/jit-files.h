/* Finds the files in which runtimes name their generated code. Private to this module. */
#pragma once

#include "profile/ids.h"

typedef struct _EmberJitFiles EmberJitFiles;

/* What is found goes to @held, a queue of EmberHeld. */
EmberJitFiles *ember_jit_files_new (GAsyncQueue *held);
void ember_jit_files_free (EmberJitFiles *files);

/* As EmberIngestHost's saw_jit(). */
void ember_jit_files_note (EmberJitFiles *files, gint32 pid, EmberProcessId process,
                           EmberModuleId module, const char *jitdump);

/* Looks one last time, and forgets @process. */
void ember_jit_files_end (EmberJitFiles *files, EmberProcessId process);

/* Looks again for the map files that are missing: a runtime may write one at any time. */
void ember_jit_files_look_again (EmberJitFiles *files);

/* The root folder of a process in another mount namespace; -1 for one in ours. */
int ember_open_foreign_root (gint32 pid);
