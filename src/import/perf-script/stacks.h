/* Makes stacks of the lines under the headers. A line or a stack that was seen before is known by
 * its digest, and is not parsed again. */
#pragma once

#include "import/frames.h"

typedef struct _EmberScriptStacks EmberScriptStacks;

/* Both arguments outlive it. */
EmberScriptStacks *ember_script_stacks_new (EmberProfile *profile, EmberFrames *frames);
void ember_script_stacks_free (EmberScriptStacks *self);

/* Forgets the frames so far. */
void ember_script_stacks_begin (EmberScriptStacks *self);
gsize ember_script_stacks_get_depth (const EmberScriptStacks *self);
/* Whether one of those frames came with its module. */
gboolean ember_script_stacks_has_module (const EmberScriptStacks *self);

/* Adds the caller of the last frame, from @line, which may be cut into pieces. With @needs_module,
 * refuses a frame that has none and is not inlined. */
gboolean ember_script_stacks_add_frame (EmberScriptStacks *self, char *line, gboolean needs_module);
/* FALSE unless there is a frame, and @line is what -F srcline prints under one. */
gboolean ember_script_stacks_add_source (EmberScriptStacks *self, char *line);

/* The stack of the frames so far. */
EmberStackId ember_script_stacks_build (EmberScriptStacks *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (EmberScriptStacks, ember_script_stacks_free)
