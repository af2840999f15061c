/* Recognises a file by its content, and reads it. */
#include <glib/gi18n.h>
#include <sys/mman.h>
#include <unistd.h>

#include "document/document-private.h"
#include "import/import.h"
#include "store/store.h"

static EmberProfile *
read_capture_from_stream (EmberInput *input, GCancellable *cancellable, GError **error)
{
  g_autoptr (GByteArray) whole = g_byte_array_new ();

  for (gsize size; (size = ember_input_fill (input, 1)) > 0;) {
    if (size > EMBER_MAX_STREAMED_CAPTURE_BYTES - whole->len) {
      ember_limit_fail (ember_limit_explain (EMBER_LIMIT_STREAMED_CAPTURE), error);
      return NULL;
    }
    g_byte_array_append (whole, ember_input_take (input, size), (guint) size);
  }
  if (!ember_input_check (input, error))
    return NULL;
  if (ember_input_was_cut (input)) {
    ember_import_fail (error, _ ("It is a compressed capture that is cut short"));
    return NULL;
  }

  g_autoptr (GBytes) bytes = g_byte_array_free_to_bytes (g_steal_pointer (&whole));
  return ember_store_read_bytes (bytes, cancellable, error);
}

static void
provide_kallsyms (EmberSymbolizer *symbolizer, GBytes *kallsyms)
{
  gsize size;
  const void *text = g_bytes_get_data (kallsyms, &size);
  int fd = memfd_create ("kallsyms", MFD_CLOEXEC);

  if (fd < 0)
    return;
  if (pwrite (fd, text, size, 0) == (gssize) size)
    ember_symbolizer_provide_kallsyms (symbolizer, fd);
  close (fd);
}

static EmberProfile *
read_import (EmberImport *import, EmberSymbolizer *symbolizer, GError **error)
{
  if (!ember_import_run (import, error))
    return NULL;

  if (import->kallsyms != NULL)
    provide_kallsyms (symbolizer, import->kallsyms);
  for (guint i = 0; i < import->files->len; i++) {
    const EmberImportedFile *file = &g_array_index (import->files, EmberImportedFile, i);

    if (file->binary != NULL)
      ember_symbolizer_provide_binary (symbolizer, file->module, file->binary);
    if (file->jit_fd >= 0)
      ember_symbolizer_provide_jit_file (symbolizer, file->module, file->jit_fd);
  }
  return ember_profile_ref (import->profile);
}

static EmberProfile *
read_profile (const char *path, const EmberSymbolOptions *places, GCancellable *cancellable,
              GError **error)
{
  g_autoptr (EmberInput) input = ember_input_new (path, cancellable, error);
  if (input == NULL)
    return NULL;

  g_autoptr (EmberSymbolizer) symbolizer = ember_symbolizer_new (NULL);
  g_auto (EmberImport) import = { .input = input,
                                  .path = path,
                                  .symbol_dirs = places != NULL ? places->symbol_dirs : NULL,
                                  .sysroot = places != NULL ? places->sysroot : NULL,
                                  .symbolizer = symbolizer,
                                  .cancellable = cancellable };
  g_autoptr (EmberProfile) profile = NULL;
  gsize size;
  const guint8 *head = ember_input_peek (input, EMBER_STORE_HEAD_SIZE, &size);

  if (!ember_store_recognise (head, size))
    profile = read_import (&import, symbolizer, error);
  else if (ember_input_is_seekable (input) && !g_str_equal (path, "-"))
    profile = ember_store_read (path, cancellable, error);
  else
    profile = read_capture_from_stream (input, cancellable, error);

  if (profile == NULL || (profile->names != NULL && !import.wants_names))
    return g_steal_pointer (&profile);
  return ember_name_profile (profile, symbolizer, cancellable, error);
}

EmberDocument *
ember_document_open_with (const char *path, const EmberSymbolOptions *places,
                          GCancellable *cancellable, GError **error)
{
  g_autoptr (GError) cause = NULL;
  /* perf record --kcore makes a folder. */
  g_autofree char *inside = g_build_filename (path, "data", NULL);
  gboolean is_folder = !g_str_equal (path, "-") && g_file_test (inside, G_FILE_TEST_IS_REGULAR);
  g_autoptr (EmberProfile) profile =
      read_profile (is_folder ? inside : path, places, cancellable, &cause);

  if (profile != NULL)
    return ember_document_new (profile, path, FALSE);

  g_autofree char *name =
      g_str_equal (path, "-") ? g_strdup (_ ("standard input")) : g_filename_display_name (path);
  g_set_error (error, cause->domain, cause->code, _ ("Cannot open “%s”: %s."), name,
               cause->message);
  return NULL;
}

EmberDocument *
ember_document_open (const char *path, GCancellable *cancellable, GError **error)
{
  return ember_document_open_with (path, NULL, cancellable, error);
}
