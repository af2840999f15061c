#include "import/frames.h"

#include <string.h>

#include "profile/pair-index.h"
#include "symbols/demangle.h"
#include "symbols/sink.h"

/* Beyond every file, and no address on any processor. */
#define NAME_ONLY ((guint64) 1 << 62)
#define UNKNOWN "[unknown]"

struct _EmberFrames {
  EmberProfile *profile;
  EmberNames *names;
  GStringChunk *strings;
  EmberPairIndex modules;   /* (build-id's number, path) */
  EmberPairIndex build_ids; /* (0, build-id) */
  EmberPairIndex symbols;   /* (0, symbol), to places in @demangled */
  GPtrArray *demangled;
  EmberPairIndex locations; /* (function, file and line) */
  EmberPairIndex chains;    /* (the chain before, location) */
};

EmberFrames *
ember_frames_new (EmberProfile *profile)
{
  EmberFrames *frames = g_new (EmberFrames, 1);

  *frames = (EmberFrames){ .profile = profile,
                           .names = ember_names_new (0),
                           .strings = g_string_chunk_new (4096),
                           .demangled = g_ptr_array_new_with_free_func (g_free) };
  return frames;
}

void
ember_frames_free (EmberFrames *frames)
{
  ember_names_unref (frames->names);
  g_string_chunk_free (frames->strings);
  ember_pair_index_clear (&frames->modules);
  ember_pair_index_clear (&frames->build_ids);
  ember_pair_index_clear (&frames->symbols);
  g_ptr_array_unref (frames->demangled);
  ember_pair_index_clear (&frames->locations);
  ember_pair_index_clear (&frames->chains);
  g_free (frames);
}

static guint32
number (EmberPairIndex *index, guint32 narrow, guint64 wide)
{
  return ember_pair_index_intern (index, narrow, wide, (guint32) index->n_used);
}

static guint64
intern (EmberFrames *frames, const char *text)
{
  return (guintptr) g_string_chunk_insert_const (frames->strings, text);
}

static EmberModuleKind
find_kind (const char *path)
{
  const char *slash = strrchr (path, '/'), *name = slash != NULL ? slash + 1 : path;
  gsize length = strlen (name);

  if (g_str_has_prefix (path, "[vdso") || g_str_equal (path, "[vsyscall]"))
    return EMBER_MODULE_VDSO;
  if (g_str_equal (path, EMBER_JIT_PATH) || g_str_has_prefix (path, "//anon") ||
      g_str_has_prefix (path, "[anon") || g_str_has_prefix (path, "[JIT]") ||
      g_str_equal (path, "[heap]") || g_str_has_prefix (path, "[stack") ||
      g_str_has_prefix (name, "jitted-") ||
      (g_str_has_prefix (name, "perf-") && g_str_has_suffix (name, ".map")))
    return EMBER_MODULE_JIT;
  /* perf puts the names of the kernel's modules in brackets. */
  if (g_str_has_prefix (path, "[kernel") || g_str_has_prefix (name, "vmlinux") ||
      g_str_has_prefix (path, "bpf_prog_") || g_str_has_suffix (name, ".ko") ||
      strstr (name, ".ko.") != NULL ||
      (*path == '[' && length > 2 && name[length - 1] == ']' && strpbrk (path, " :") == NULL &&
       !g_str_equal (path, UNKNOWN) && !g_str_equal (path, "[vectors]")))
    return EMBER_MODULE_KERNEL;
  return EMBER_MODULE_FILE;
}

static gboolean
is_build_id (const char *text)
{
  gsize length = text != NULL ? strlen (text) : 0;

  return length >= 16 && length <= 128 && length % 2 == 0 &&
         strspn (text, "0123456789abcdefABCDEF") == length && strspn (text, "0") < length;
}

EmberModuleId
ember_frames_add_module (EmberFrames *frames, const char *path, const char *build_id)
{
  g_autofree char *hex = is_build_id (build_id) ? g_ascii_strdown (build_id, -1) : NULL;

  if (*path == '\0')
    path = UNKNOWN;
  else if (g_str_has_prefix (path, "[kernel.kallsyms]"))
    path = EMBER_KERNEL_PATH;

  guint32 build = hex != NULL ? number (&frames->build_ids, 0, intern (frames, hex)) : EMBER_NONE;
  EmberModuleId id = ember_pair_index_intern (&frames->modules, build, intern (frames, path),
                                              frames->profile->n_modules);
  if (id == frames->profile->n_modules)
    ember_profile_add_module (
        frames->profile, &(EmberModule){ .kind = find_kind (path),
                                         .path = path,
                                         .build_id = hex,
                                         .size = hex == NULL ? EMBER_IMPORT_UNKNOWN_BUILD : 0 });
  return id;
}

static EmberSink
make_sink (EmberFrames *frames, EmberModuleId module)
{
  return (EmberSink){ frames->names, module, frames->profile->modules[module].name };
}

EmberFunctionId
ember_frames_add_function (EmberFrames *frames, EmberModuleId module, const char *name,
                           EmberFileId file, guint32 line)
{
  EmberFunction function = {
    name, module, frames->profile->modules[module].name,
    file, line,   g_str_equal (name, UNKNOWN) ? EMBER_FUNCTION_UNNAMED : 0
  };

  return ember_names_add_function (frames->names, &function);
}

EmberFunctionId
ember_frames_add_symbol (EmberFrames *frames, EmberModuleId module, const char *symbol,
                         EmberFileId file, guint32 line)
{
  if (*symbol == '_' && ember_symbol_is_mangled (symbol)) {
    guint32 place = number (&frames->symbols, 0, intern (frames, symbol));

    if (place == frames->demangled->len)
      g_ptr_array_add (frames->demangled, ember_demangle (symbol));
    symbol = frames->demangled->pdata[place];
  }
  return ember_frames_add_function (frames, module, symbol, file, line);
}

EmberFunctionId
ember_frames_add_stand_in (EmberFrames *frames, EmberModuleId module, guint64 offset)
{
  EmberSink sink = make_sink (frames, module);

  if (g_str_equal (sink.module_name, UNKNOWN))
    return ember_frames_add_function (frames, module, UNKNOWN, EMBER_NONE, 0);
  return ember_sink_add_stand_in (&sink, sink.module_name, offset);
}

EmberFileId
ember_frames_add_file (EmberFrames *frames, const char *path)
{
  return *path != '\0' ? ember_names_add_file (frames->names, path) : EMBER_NONE;
}

static EmberFrameId
add_frame (EmberFrames *frames, guint64 offset, const EmberLocation *chain, guint32 length)
{
  EmberFrameId id = ember_profile_add_frame (
      frames->profile, frames->names->functions[chain[0].function].module, offset);

  if (id == frames->names->n_frames)
    ember_names_add_frame (frames->names, chain, length);
  return id;
}

EmberFrameId
ember_frames_add (EmberFrames *frames, const EmberLocation *chain, guint32 length)
{
  guint32 key = EMBER_NONE;

  for (guint32 i = 0; i < length; i++)
    key = number (&frames->chains, key,
                  number (&frames->locations, chain[i].function,
                          (guint64) chain[i].file << 32 | chain[i].line));
  return add_frame (frames, NAME_ONLY | key, chain, length);
}

EmberFrameId
ember_frames_add_at (EmberFrames *frames, guint64 offset, const EmberLocation *chain,
                     guint32 length)
{
  if (offset >> 32 != NAME_ONLY >> 32) {
    guint32 known_length;
    EmberFrameId id = add_frame (frames, offset, chain, length);
    const EmberLocation *known = ember_names_get_chain (frames->names, id, &known_length);

    if (known_length == length && memcmp (known, chain, length * sizeof *chain) == 0)
      return id;
  }
  return ember_frames_add (frames, chain, length);
}

EmberFrameId
ember_frames_add_unknown (EmberFrames *frames)
{
  EmberModuleId module = ember_frames_add_module (frames, UNKNOWN, NULL);
  EmberLocation place = { ember_frames_add_stand_in (frames, module, 0), EMBER_NONE, 0 };

  return ember_frames_add (frames, &place, 1);
}

EmberStackId
ember_frames_add_cut (EmberFrames *frames)
{
  /* No format says why, and the reason is not shown for a profile that is second-hand. */
  EmberStackId root = ember_profile_add_cut (frames->profile, EMBER_CUT_DEPTH);
  EmberFrameId frame = frames->profile->stacks[root].frame;

  if (frame == frames->names->n_frames) {
    EmberLocation place = { ember_frames_add_function (frames,
                                                       frames->profile->frames[frame].module,
                                                       "[truncated]", EMBER_NONE, 0),
                            EMBER_NONE, 0 };
    ember_names_add_frame (frames->names, &place, 1);
  }
  return root;
}

void
ember_frames_finish (EmberFrames *frames)
{
  EmberProfile *profile = frames->profile;
  EmberNames *names = ember_names_new (profile->n_modules);
  g_auto (EmberNamesCopier) copier = ember_names_start_copying (frames->names, names);

  /* A module is as good as its worst frame, so that symbols can still mend that one. */
  for (EmberModuleId id = 0; id < profile->n_modules; id++)
    ember_names_set_naming (names, id, EMBER_NAMING_DEBUG_INFO);
  for (EmberFrameId frame = 0; frame < profile->n_frames; frame++) {
    guint32 length;
    const EmberLocation *chain =
        ember_names_get_chain (names, ember_names_copy_frame (&copier, frame), &length);
    EmberModuleId module = profile->frames[frame].module;
    EmberNaming naming = !ember_names_is_named (names, frame) ? EMBER_NAMING_NO_FILE
                         : chain->line == 0                   ? EMBER_NAMING_SYMBOLS
                                                              : EMBER_NAMING_DEBUG_INFO;

    ember_names_set_naming (names, module, MIN (naming, names->naming[module]));
  }
  profile->names = names;
}
