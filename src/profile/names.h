/* The replaceable layer over raw frames: which functions, files and lines each one stands for.
 *
 * Symbols that arrive late make a new EmberNames and leave the stacks alone, so function and file
 * ids mean something only within one EmberNames. Fields are public for reading. It is built on one
 * thread, and never changes once a profile has it. */
#pragma once

#include "profile/ids.h"

/* Stored in captures: never renumber. */
typedef enum {
  EMBER_FUNCTION_UNNAMED = 1 << 0, /* no symbol: the name is a stand-in, like "libz.so.1+0x2f10" */
} EmberFunctionFlags;

typedef struct {
  const char *name; /* demangled, valid UTF-8, without "_[k]" */
  EmberModuleId module;
  const char *module_name; /* what to show: the module's name, or a kernel module's ("[ext4]") */
  EmberFileId file;        /* where it is declared, or EMBER_NONE */
  guint32 line;            /* or 0 */
  guint32 flags;           /* EmberFunctionFlags */
} EmberFunction;

/* A place in one function: the sampled line, or the line of a call. */
typedef struct {
  EmberFunctionId function;
  EmberFileId file; /* or EMBER_NONE */
  guint32 line;     /* or 0 */
} EmberLocation;

/* The best that a module's names came from. Stored in captures: never renumber. */
typedef enum {
  EMBER_NAMING_NO_FILE = 0,    /* the file was not found or could not be read */
  EMBER_NAMING_WRONG_FILE = 1, /* only another build of it was found */
  EMBER_NAMING_STRIPPED = 2,   /* exported symbols at most */
  EMBER_NAMING_SYMBOLS = 3,
  EMBER_NAMING_DEBUG_INFO = 4, /* lines and inlined functions too */
  EMBER_N_NAMINGS
} EmberNaming;

typedef struct {
  EmberFunction *functions;
  guint32 n_functions;
  const char **files; /* paths, as the debug information has them */
  guint32 n_files;

  /* Frame f is locations[chain_start[f]] up to, not including, locations[chain_start[f + 1]]:
   * first the function that holds the code, then what was inlined into it. Never empty. */
  EmberLocation *locations;
  guint32 *chain_start;
  guint32 n_frames;

  guint8 *naming; /* EmberNaming, by module */
  guint32 n_modules;

  struct _EmberNamesBuilder *builder;
} EmberNames;

EmberNames *ember_names_new (guint32 n_modules);
EmberNames *ember_names_ref (EmberNames *names);
void ember_names_unref (EmberNames *names);

/* These copy their strings, and give the same id for the same value. Functions are the same when
 * name, module, module name and file are. */
EmberFileId ember_names_add_file (EmberNames *names, const char *path);
EmberFunctionId ember_names_add_function (EmberNames *names, const EmberFunction *function);

/* Names the next frame, outermost function first. Frames are named in the order of their ids. */
void ember_names_add_frame (EmberNames *names, const EmberLocation *chain, guint32 length);
void ember_names_set_naming (EmberNames *names, EmberModuleId module, EmberNaming naming);

static inline const EmberLocation *
ember_names_get_chain (const EmberNames *names, EmberFrameId frame, guint32 *length)
{
  *length = names->chain_start[frame + 1] - names->chain_start[frame];
  return &names->locations[names->chain_start[frame]];
}

/* Whether @frame has more than a stand-in for a name. */
static inline gboolean
ember_names_is_named (const EmberNames *names, EmberFrameId frame)
{
  EmberFunctionId holder = names->locations[names->chain_start[frame]].function;

  return (names->functions[holder].flags & EMBER_FUNCTION_UNNAMED) == 0;
}

/* Copies from one table of names, which must not grow meanwhile, to another. */
typedef struct {
  const EmberNames *from;
  EmberNames *to;
  guint32 *functions; /* their new ids plus one, or 0 */
  guint32 *files;
  GArray *chain;
} EmberNamesCopier;

EmberNamesCopier ember_names_start_copying (const EmberNames *from, EmberNames *to);
void ember_names_copier_clear (EmberNamesCopier *copier);

/* These return the new id. A frame is added anew each time. */
EmberFunctionId ember_names_copy_function (EmberNamesCopier *copier, EmberFunctionId id);
EmberFrameId ember_names_copy_frame (EmberNamesCopier *copier, EmberFrameId frame);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (EmberNamesCopier, ember_names_copier_clear)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (EmberNames, ember_names_unref)
