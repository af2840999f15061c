/* Gives names to a profile's frames. One thread uses a symbolizer at a time. */
#pragma once

#include "binary/binary.h"
#include "profile/profile.h"

typedef struct {
  const char *const *symbol_dirs; /* searched for binaries and debug files; may be NULL */
  const char *sysroot;            /* a copy of the recorded machine's files; may be NULL */
  gboolean download;              /* ask the user's debuginfod servers, hottest module first */
} EmberSymbolOptions;

/* Called before each module is named, or with downloads, before it is looked for. Calls come from
 * any thread, one at a time. */
typedef void (*EmberSymbolProgress) (const char *module_name, guint done, guint total,
                                     gpointer data);

typedef struct _EmberSymbolizer EmberSymbolizer;

/* Copies @options, which may be NULL. */
EmberSymbolizer *ember_symbolizer_new (const EmberSymbolOptions *options);
void ember_symbolizer_free (EmberSymbolizer *symbolizer);

/* What the recorder held on to. Anything else is looked for by path and build-id; this machine's
 * kallsyms serves only a profile of this very boot. Descriptors are duplicated. */
void ember_symbolizer_provide_binary (EmberSymbolizer *symbolizer, EmberModuleId module,
                                      EmberBinary *binary);
void ember_symbolizer_provide_kallsyms (EmberSymbolizer *symbolizer, int fd);
/* A perf map file or a jitdump, told apart by content. A module may get one of each. */
void ember_symbolizer_provide_jit_file (EmberSymbolizer *symbolizer, EmberModuleId module, int fd);
/* The root directory of a mount namespace in which @module was seen, for its debug files. */
void ember_symbolizer_provide_root (EmberSymbolizer *symbolizer, EmberModuleId module, int dir_fd);

/* Provides @binary for a module of a @profile that is still being built, and starts to read its
 * tables on another thread, so that naming has less left to do. */
void ember_symbolizer_foresee (EmberSymbolizer *symbolizer, const EmberProfile *profile,
                               EmberModuleId module, EmberBinary *binary);

/* Names every frame of the frozen @profile. Where it has names already, a module keeps them unless
 * better ones are found. Calling again with a longer profile of the same recording resolves only
 * what is new. Fails only when cancelled: what has no symbol gets a stand-in name. */
EmberNames *ember_symbolizer_name (EmberSymbolizer *symbolizer, const EmberProfile *profile,
                                   EmberSymbolProgress progress, gpointer data,
                                   GCancellable *cancellable, GError **error);

/* Whether the user has debuginfod servers configured. */
gboolean ember_symbols_can_download (void);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (EmberSymbolizer, ember_symbolizer_free)
