/* Recognises a file by its content, and reads it. */
#include <fcntl.h>
#include <gio/gunixinputstream.h>
#include <glib/gi18n.h>
#include <sys/stat.h>

#include "document/document-private.h"
#include "store/store.h"

static GInputStream *
open_input (const char *path, gboolean *is_regular, GError **error)
{
  struct stat status;

  *is_regular = FALSE;
  if (g_str_equal (path, "-"))
    return g_unix_input_stream_new (STDIN_FILENO, FALSE);

  /* Reading a pipe can be cancelled, but waiting in open() for its writer could not. */
  int fd = open (path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
  int code = fd < 0 || fstat (fd, &status) != 0 ? errno : S_ISDIR (status.st_mode) ? EISDIR : 0;
  g_autoptr (GInputStream) input = fd >= 0 ? g_unix_input_stream_new (fd, TRUE) : NULL;

  if (fd < 0 || code != 0) {
    g_set_error_literal (error, G_IO_ERROR, (int) g_io_error_from_errno (code), g_strerror (code));
    return NULL;
  }
  *is_regular = S_ISREG (status.st_mode);
  return g_steal_pointer (&input);
}

static EmberProfile *
read_from_pipe (const guint8 *head, gsize size, GInputStream *rest, GCancellable *cancellable,
                GError **error)
{
  g_autoptr (GOutputStream) whole = g_memory_output_stream_new_resizable ();

  if (!g_output_stream_write_all (whole, head, size, NULL, cancellable, error) ||
      g_output_stream_splice (whole, rest, G_OUTPUT_STREAM_SPLICE_CLOSE_TARGET, cancellable,
                              error) < 0)
    return NULL;

  g_autoptr (GBytes) bytes = g_memory_output_stream_steal_as_bytes (G_MEMORY_OUTPUT_STREAM (whole));
  return ember_store_read_bytes (bytes, cancellable, error);
}

static EmberProfile *
read_profile (const char *path, GCancellable *cancellable, GError **error)
{
  gboolean is_regular;
  guint8 head[EMBER_STORE_HEAD_SIZE];
  gsize size;
  g_autoptr (GInputStream) input = open_input (path, &is_regular, error);

  if (input == NULL ||
      !g_input_stream_read_all (input, head, sizeof head, &size, cancellable, error))
    return NULL;
  if (!ember_store_recognise (head, size)) {
    g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_INVALID_DATA,
                         size == 0 ? _ ("It is empty") : _ ("It is not an Emberline capture"));
    return NULL;
  }
  return is_regular ? ember_store_read (path, cancellable, error)
                    : read_from_pipe (head, size, input, cancellable, error);
}

EmberDocument *
ember_document_open (const char *path, GCancellable *cancellable, GError **error)
{
  g_autoptr (GError) cause = NULL;
  g_autoptr (EmberProfile) profile = read_profile (path, cancellable, &cause);

  if (profile != NULL && profile->names == NULL) {
    g_autoptr (EmberSymbolizer) symbolizer = ember_symbolizer_new (NULL);
    g_autoptr (EmberProfile) raw = g_steal_pointer (&profile);
    profile = ember_name_profile (raw, symbolizer, cancellable, &cause);
  }
  if (cause == NULL)
    return ember_document_new (profile, path, FALSE);

  g_autofree char *name =
      g_str_equal (path, "-") ? g_strdup (_ ("standard input")) : g_filename_display_name (path);
  g_set_error (error, cause->domain, cause->code, _ ("Cannot open “%s”: %s."), name,
               cause->message);
  return NULL;
}
