#include "profile/names.h"

#include <string.h>

#include "profile/intern.h"
#include "profile/pair-index.h"
#include "profile/table.h"

/* Strings are interned, so their addresses stand for them in the indices. */
struct _EmberNamesBuilder {
  GStringChunk *strings;
  EmberPairIndex files;     /* (0, path) */
  EmberPairIndex libraries; /* (module, module name) */
  EmberPairIndex scopes;    /* (file, library) */
  EmberPairIndex functions; /* (scope, name) */
};

EmberNames *
ember_names_new (guint32 n_modules)
{
  EmberNames *names = g_atomic_rc_box_new0 (EmberNames);

  names->builder = g_new0 (struct _EmberNamesBuilder, 1);
  names->builder->strings = g_string_chunk_new (16384);
  names->naming = g_new0 (guint8, n_modules);
  names->n_modules = n_modules;
  names->chain_start = ember_table_reserve (NULL, 0, 1, sizeof (guint32));
  names->chain_start[0] = 0;
  return names;
}

EmberNames *
ember_names_ref (EmberNames *names)
{
  return g_atomic_rc_box_acquire (names);
}

static void
names_clear (gpointer data)
{
  EmberNames *names = data;

  g_string_chunk_free (names->builder->strings);
  ember_pair_index_clear (&names->builder->files);
  ember_pair_index_clear (&names->builder->libraries);
  ember_pair_index_clear (&names->builder->scopes);
  ember_pair_index_clear (&names->builder->functions);
  g_free (names->builder);
  g_free (names->functions);
  g_free (names->files);
  g_free (names->locations);
  g_free (names->chain_start);
  g_free (names->naming);
}

void
ember_names_unref (EmberNames *names)
{
  g_atomic_rc_box_release_full (names, names_clear);
}

static guint32
intern_pair (EmberPairIndex *index, guint32 narrow, guint64 wide)
{
  return ember_pair_index_intern (index, narrow, wide, (guint32) index->n_used);
}

EmberFileId
ember_names_add_file (EmberNames *names, const char *path)
{
  const char *copy = ember_strings_intern_text (names->builder->strings, path);
  EmberFileId id = intern_pair (&names->builder->files, 0, (guintptr) copy);

  if (id == names->n_files)
    ember_table_push (names->files, names->n_files, copy);
  return id;
}

EmberFunctionId
ember_names_add_function (EmberNames *names, const EmberFunction *function)
{
  struct _EmberNamesBuilder *builder = names->builder;
  EmberFunction copy = *function;

  copy.name = ember_strings_intern_text (builder->strings, function->name);
  copy.module_name = ember_strings_intern_text (builder->strings, function->module_name);

  guint32 library = intern_pair (&builder->libraries, copy.module, (guintptr) copy.module_name);
  guint32 scope = intern_pair (&builder->scopes, copy.file, library);
  EmberFunctionId id = intern_pair (&builder->functions, scope, (guintptr) copy.name);
  if (id == names->n_functions)
    ember_table_push (names->functions, names->n_functions, copy);
  return id;
}

void
ember_names_add_frame (EmberNames *names, const EmberLocation *chain, guint32 length)
{
  g_return_if_fail (length > 0);

  guint32 start = names->chain_start[names->n_frames];
  names->locations = ember_table_reserve (names->locations, start, length, sizeof *chain);
  memcpy (&names->locations[start], chain, length * sizeof *chain);
  names->chain_start =
      ember_table_reserve (names->chain_start, (gsize) names->n_frames + 1, 1, sizeof (guint32));
  names->chain_start[++names->n_frames] = start + length;
}

void
ember_names_set_naming (EmberNames *names, EmberModuleId module, EmberNaming naming)
{
  g_return_if_fail (module < names->n_modules);

  names->naming[module] = (guint8) naming;
}

EmberNamesCopier
ember_names_start_copying (const EmberNames *from, EmberNames *to)
{
  return (EmberNamesCopier){ from, to, g_new0 (guint32, from->n_functions),
                             g_new0 (guint32, from->n_files),
                             g_array_new (FALSE, FALSE, sizeof (EmberLocation)) };
}

void
ember_names_copier_clear (EmberNamesCopier *copier)
{
  g_free (copier->functions);
  g_free (copier->files);
  g_array_unref (copier->chain);
}

static EmberFileId
copy_file (EmberNamesCopier *copier, EmberFileId id)
{
  if (id == EMBER_NONE)
    return EMBER_NONE;
  if (copier->files[id] == 0)
    copier->files[id] = ember_names_add_file (copier->to, copier->from->files[id]) + 1;
  return copier->files[id] - 1;
}

EmberFunctionId
ember_names_copy_function (EmberNamesCopier *copier, EmberFunctionId id)
{
  if (copier->functions[id] == 0) {
    EmberFunction function = copier->from->functions[id];

    function.file = copy_file (copier, function.file);
    copier->functions[id] = ember_names_add_function (copier->to, &function) + 1;
  }
  return copier->functions[id] - 1;
}

EmberFrameId
ember_names_copy_frame (EmberNamesCopier *copier, EmberFrameId frame)
{
  guint32 length;
  const EmberLocation *chain = ember_names_get_chain (copier->from, frame, &length);
  EmberLocation *copy = &g_array_index (g_array_set_size (copier->chain, length), EmberLocation, 0);

  for (guint32 i = 0; i < length; i++) {
    copy[i].function = ember_names_copy_function (copier, chain[i].function);
    copy[i].file = copy_file (copier, chain[i].file);
    copy[i].line = chain[i].line;
  }
  ember_names_add_frame (copier->to, copy, length);
  return copier->to->n_frames - 1;
}
