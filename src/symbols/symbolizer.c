#include "symbols/symbolizer.h"

#include <fcntl.h>
#include <unistd.h>

#include "symbols/symbolizer-private.h"
#include "symbols/symbolizer-state.h"

void
ember_named_module_forget (EmberNamedModule *module)
{
  g_clear_pointer (&module->namer, ember_binary_namer_free);
  ember_binary_files_clear (&module->found);
  ember_pair_index_clear (&module->resolved);
  module->resolved = (EmberPairIndex){ 0 };
  module->searched = FALSE;
}

static void
free_module (gpointer data)
{
  EmberNamedModule *module = data;

  ember_named_module_forget (module);
  g_clear_pointer (&module->provided, ember_binary_unref);
  g_clear_pointer (&module->jit, ember_jit_free);
  if (module->root_fd >= 0)
    close (module->root_fd);
  g_clear_pointer (&module->sink.names, ember_names_unref);
  g_free ((char *) module->sink.module_name);
  g_free (module);
}

EmberNamedModule *
ember_symbolizer_get_module (EmberSymbolizer *symbolizer, EmberModuleId id)
{
  EmberNamedModule *module = g_hash_table_lookup (symbolizer->modules, GUINT_TO_POINTER (id));

  if (module == NULL) {
    module = g_new0 (EmberNamedModule, 1);
    module->root_fd = -1;
    g_hash_table_insert (symbolizer->modules, GUINT_TO_POINTER (id), module);
  }
  return module;
}

EmberJit *
ember_named_module_get_jit (EmberNamedModule *module)
{
  if (module->jit == NULL)
    module->jit = ember_jit_new ();
  return module->jit;
}

EmberSymbolizer *
ember_symbolizer_new (const EmberSymbolOptions *options)
{
  static const EmberSymbolOptions defaults;
  EmberSymbolizer *symbolizer = g_new0 (EmberSymbolizer, 1);

  if (options == NULL)
    options = &defaults;
  symbolizer->finder = ember_finder_new (options->symbol_dirs, options->sysroot);
  symbolizer->servers = options->download ? ember_debuginfod_new () : NULL;
  symbolizer->modules = g_hash_table_new_full (NULL, NULL, NULL, free_module);
  g_mutex_init (&symbolizer->kallsyms_lock);
  symbolizer->kallsyms_fd = -1;
  return symbolizer;
}

void
ember_symbolizer_free (EmberSymbolizer *symbolizer)
{
  ember_symbolizer_stop_foreseeing (symbolizer);
  g_hash_table_unref (symbolizer->modules);
  g_mutex_clear (&symbolizer->kallsyms_lock);
  ember_finder_free (symbolizer->finder);
  g_clear_pointer (&symbolizer->servers, ember_debuginfod_free);
  g_clear_pointer (&symbolizer->kallsyms, ember_kallsyms_free);
  if (symbolizer->kallsyms_fd >= 0)
    close (symbolizer->kallsyms_fd);
  g_free (symbolizer);
}

static int
duplicate (int fd)
{
  return fcntl (fd, F_DUPFD_CLOEXEC, 0);
}

void
ember_symbolizer_provide_binary (EmberSymbolizer *symbolizer, EmberModuleId module,
                                 EmberBinary *binary)
{
  EmberNamedModule *state = ember_symbolizer_get_module (symbolizer, module);

  if (state->provided == binary)
    return;
  ember_symbolizer_stop_foreseeing (symbolizer);
  g_clear_pointer (&state->provided, ember_binary_unref);
  state->provided = ember_binary_ref (binary);
  ember_named_module_forget (state);
}

void
ember_symbolizer_provide_kallsyms (EmberSymbolizer *symbolizer, int fd)
{
  if (symbolizer->kallsyms != NULL)
    return;
  if (symbolizer->kallsyms_fd >= 0)
    close (symbolizer->kallsyms_fd);
  symbolizer->kallsyms_fd = duplicate (fd);
  symbolizer->kallsyms_read = FALSE;
}

void
ember_symbolizer_provide_jit_file (EmberSymbolizer *symbolizer, EmberModuleId module, int fd)
{
  int copy = duplicate (fd);

  if (copy >= 0)
    ember_jit_add_file (
        ember_named_module_get_jit (ember_symbolizer_get_module (symbolizer, module)), copy);
}

void
ember_symbolizer_provide_root (EmberSymbolizer *symbolizer, EmberModuleId module, int dir_fd)
{
  EmberNamedModule *state = ember_symbolizer_get_module (symbolizer, module);

  if (state->root_fd >= 0)
    return;
  ember_symbolizer_stop_foreseeing (symbolizer);
  state->root_fd = duplicate (dir_fd);
  if (state->naming < EMBER_NAMING_DEBUG_INFO)
    ember_named_module_forget (state);
}

gboolean
ember_symbols_can_download (void)
{
  return ember_debuginfod_is_configured ();
}

void
ember_symbolizer_find_files (EmberSymbolizer *symbolizer, EmberNamedModule *module,
                             const EmberModule *recorded, GCancellable *cancellable)
{
  EmberFileSources sources = { symbolizer->finder, symbolizer->servers, module->provided,
                               module->root_fd, cancellable };

  /* What was named before the file changed stays right. */
  if (module->namer != NULL && ember_binary_namer_is_stale (module->namer)) {
    g_clear_pointer (&module->namer, ember_binary_namer_free);
    module->searched = FALSE;
  }
  if (module->searched)
    return;

  ember_module_files_find (recorded, &sources, &module->found, &module->naming);
  module->searched = !g_cancellable_is_cancelled (cancellable);
  if (!module->searched)
    ember_binary_files_clear (&module->found);
}

void
ember_named_module_open (EmberNamedModule *module)
{
  if (module->found.binary != NULL || module->found.debug_file != NULL)
    module->namer = ember_binary_namer_new (&module->found, &module->sink);
  ember_binary_files_clear (&module->found);
}

EmberNamedModule *
ember_symbolizer_describe_module (EmberSymbolizer *symbolizer, const EmberProfile *profile,
                                  EmberModuleId id)
{
  EmberNamedModule *module = ember_symbolizer_get_module (symbolizer, id);

  if (module->sink.names == NULL)
    module->sink = (EmberSink){ ember_names_new (0), id, g_strdup (profile->modules[id].name) };
  return module;
}

static void
read_foreseen (gpointer data, gpointer unused)
{
  EmberNamedModule *module = data;

  ember_named_module_open (module);
  if (module->namer != NULL)
    ember_binary_namer_load (module->namer);
}

void
ember_symbolizer_foresee (EmberSymbolizer *symbolizer, const EmberProfile *profile,
                          EmberModuleId module, EmberBinary *binary)
{
  EmberNamedModule *state = ember_symbolizer_describe_module (symbolizer, profile, module);

  if (state->provided != NULL || g_get_num_processors () == 1)
    return;
  state->provided = ember_binary_ref (binary);
  ember_symbolizer_find_files (symbolizer, state, &profile->modules[module], NULL);
  if (symbolizer->foresight == NULL)
    symbolizer->foresight = g_thread_pool_new (read_foreseen, NULL, 1, TRUE, NULL);
  if (symbolizer->foresight != NULL)
    g_thread_pool_push (symbolizer->foresight, state, NULL);
}

void
ember_symbolizer_stop_foreseeing (EmberSymbolizer *symbolizer)
{
  if (symbolizer->foresight != NULL)
    g_thread_pool_free (g_steal_pointer (&symbolizer->foresight), TRUE, TRUE);
}

EmberBinaryNamer *
ember_symbolizer_get_namer (EmberSymbolizer *symbolizer, const EmberProfile *profile,
                            EmberModuleId module, GCancellable *cancellable)
{
  EmberNamedModule *state = ember_symbolizer_describe_module (symbolizer, profile, module);

  ember_symbolizer_stop_foreseeing (symbolizer);
  if (ember_module_has_file (&profile->modules[module]))
    ember_symbolizer_find_files (symbolizer, state, &profile->modules[module], cancellable);
  ember_named_module_open (state);
  return state->namer;
}

EmberNames *
ember_symbolizer_get_table (EmberSymbolizer *symbolizer, EmberModuleId module)
{
  return ember_symbolizer_get_module (symbolizer, module)->sink.names;
}

int
ember_symbolizer_get_root (EmberSymbolizer *symbolizer, EmberModuleId module)
{
  return ember_symbolizer_get_module (symbolizer, module)->root_fd;
}
