/* The modules, frames and names of a format that brings its own names. Private to this module. */
#pragma once

#include "import/import.h"

typedef struct _EmberFrames EmberFrames;

/* All frames of @profile must be added through the result. */
EmberFrames *ember_frames_new (EmberProfile *profile);
void ember_frames_free (EmberFrames *frames);

/* These give the same id for the same value. */

/* Its kind is told from @path, which is empty where it is not known. @build_id may be NULL, or
 * something else than a GNU build-id; then no file is ever taken for the module's. */
EmberModuleId ember_frames_add_module (EmberFrames *frames, const char *path, const char *build_id);
#define EMBER_KERNEL_PATH "[kernel]"
#define EMBER_JIT_PATH "[jit]"

/* @file may be EMBER_NONE. */
EmberFunctionId ember_frames_add_function (EmberFrames *frames, EmberModuleId module,
                                           const char *name, EmberFileId file, guint32 line);
/* Likewise, but demangled. */
EmberFunctionId ember_frames_add_symbol (EmberFrames *frames, EmberModuleId module,
                                         const char *symbol, EmberFileId file, guint32 line);
EmberFunctionId ember_frames_add_stand_in (EmberFrames *frames, EmberModuleId module,
                                           guint64 offset);
EmberFileId ember_frames_add_file (EmberFrames *frames, const char *path);

/* A frame that is known only by its names: the function that holds the code, and then what was
 * inlined into it. Its offset is one that no file has. */
EmberFrameId ember_frames_add (EmberFrames *frames, const EmberLocation *chain, guint32 length);
/* A frame at a true offset in the module of @chain, for which symbols may be found later. If that
 * offset has other names already, as above. */
EmberFrameId ember_frames_add_at (EmberFrames *frames, guint64 offset, const EmberLocation *chain,
                                  guint32 length);
EmberFrameId ember_frames_add_unknown (EmberFrames *frames);
/* The root "[truncated]". */
EmberStackId ember_frames_add_cut (EmberFrames *frames);

/* Gives the profile its names. */
void ember_frames_finish (EmberFrames *frames);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (EmberFrames, ember_frames_free)
