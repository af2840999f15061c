/* The stacks of a Sysprof capture, and their names: from the symbols and the kallsyms that it
 * carries, and from files of this machine that are known to be the ones that ran. */
#pragma once

#include "import/sysprof/tasks.h"

typedef struct _EmberSysprofStacks EmberSysprofStacks;

/* @date, when the recording began, may be NULL. */
EmberSysprofStacks *ember_sysprof_stacks_new (EmberImport *import, EmberSysprofTasks *tasks,
                                              GDateTime *date);
void ember_sysprof_stacks_free (EmberSysprofStacks *stacks);

/* A file's chunk, a JIT map or an overlay. All come before ember_sysprof_stacks_prepare(). */
void ember_sysprof_stacks_note (EmberSysprofStacks *stacks, EmberSysprofFrame *frame);
gboolean ember_sysprof_stacks_prepare (EmberSysprofStacks *stacks, gboolean is_big_endian,
                                       GError **error);

/* Of a sample or an allocation. */
EmberStackId ember_sysprof_stacks_add (EmberSysprofStacks *stacks, const EmberSysprofFrame *frame);
void ember_sysprof_stacks_finish (EmberSysprofStacks *stacks);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (EmberSysprofStacks, ember_sysprof_stacks_free)
