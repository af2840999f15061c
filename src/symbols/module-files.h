/* Gathers the files that can name a module. Private to this module. */
#pragma once

#include "binary/debuginfod.h"
#include "binary/finder.h"
#include "profile/profile.h"
#include "symbols/binary-namer.h"

typedef struct {
  EmberFinder *finder;
  EmberDebuginfod *servers; /* NULL unless the user asked for downloads */
  EmberBinary *provided;    /* what the recorder held on to, or NULL */
  int root_fd;              /* or -1 */
  GCancellable *cancellable;
} EmberFileSources;

/* Fills the empty @files for a @module that is a file or the vDSO. If nothing usable is found,
 * returns FALSE and sets @why_not. */
gboolean ember_module_files_find (const EmberModule *module, const EmberFileSources *sources,
                                  EmberBinaryFiles *files, EmberNaming *why_not);
