#include "symbols/module-files.h"

#include "binary/sections.h"

static EmberBinary *
download (const EmberFileSources *sources, const char *build_id, EmberDownload what)
{
  if (sources->servers == NULL)
    return NULL;
  return ember_debuginfod_download (sources->servers, build_id, what, sources->cancellable);
}

static EmberBinary *
find_binary (const EmberModule *module, const EmberWanted *wanted, const EmberFileSources *sources,
             gboolean *saw_other_build)
{
  if (sources->provided != NULL) {
    if (ember_wanted_matches (wanted, sources->provided) &&
        !ember_binary_is_overwritten (sources->provided))
      return ember_binary_ref (sources->provided);
    *saw_other_build = TRUE;
    if (wanted->build_id == NULL && wanted->size == 0)
      return NULL;
  }

  if (module->kind == EMBER_MODULE_VDSO) {
    /* Without a build-id it may be a 32-bit process's, which differs from this one's. */
    if (wanted->build_id == NULL)
      return NULL;

    g_autoptr (EmberBinary) own = ember_binary_new_vdso (NULL);
    if (own != NULL && ember_wanted_matches (wanted, own))
      return g_steal_pointer (&own);
    *saw_other_build |= own != NULL;
  }

  EmberBinary *found =
      ember_finder_find_binary (sources->finder, wanted, sources->cancellable, saw_other_build);
  return found != NULL ? found : download (sources, wanted->build_id, EMBER_DOWNLOAD_BINARY);
}

static gboolean
has_dwarf (const EmberBinary *file)
{
  g_autoptr (Elf) elf = file != NULL ? ember_binary_open_elf (file) : NULL;

  return ember_elf_has_dwarf (elf);
}

static EmberBinary *
find_debug_file (const EmberWanted *wanted, const EmberBinary *binary,
                 const EmberFileSources *sources)
{
  g_autoptr (EmberBinary) local =
      ember_finder_find_debug_file (sources->finder, wanted, binary, sources->cancellable);
  EmberBinary *remote =
      has_dwarf (local) ? NULL : download (sources, wanted->build_id, EMBER_DOWNLOAD_DEBUG_FILE);

  return remote != NULL ? remote : g_steal_pointer (&local);
}

gboolean
ember_module_files_find (const EmberModule *module, const EmberFileSources *sources,
                         EmberBinaryFiles *files, EmberNaming *why_not)
{
  EmberWanted wanted = { module->path, module->build_id, module->size, module->mtime_ns,
                         sources->root_fd };
  gboolean saw_other_build = FALSE;

  files->binary = find_binary (module, &wanted, sources, &saw_other_build);
  if (files->binary != NULL)
    wanted.build_id = ember_binary_get_build_id (files->binary);
  if (!has_dwarf (files->binary))
    files->debug_file = find_debug_file (&wanted, files->binary, sources);

  const EmberBinary *richest = files->debug_file != NULL ? files->debug_file : files->binary;
  if (richest == NULL) {
    *why_not = saw_other_build ? EMBER_NAMING_WRONG_FILE : EMBER_NAMING_NO_FILE;
    return FALSE;
  }

  g_autofree char *shared_id = NULL;
  files->shared_debug_file = ember_finder_find_shared_debug_file (
      sources->finder, richest, sources->root_fd, sources->cancellable, &shared_id);
  if (files->shared_debug_file == NULL)
    files->shared_debug_file = download (sources, shared_id, EMBER_DOWNLOAD_DEBUG_FILE);
  return TRUE;
}
