#include "export/export.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gi18n.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "export/formats.h"

static const EmberExportFormat formats[] = {
  { "folded", ember_export_write_folded },
  { NULL, NULL },
};

const EmberExportFormat *
ember_export_get_formats (void)
{
  return formats;
}

const EmberExportFormat *
ember_export_find_format (const char *name)
{
  for (const EmberExportFormat *format = formats; format->name != NULL; format++)
    if (g_str_equal (format->name, name))
      return format;
  return NULL;
}

typedef struct {
  const EmberExportFormat *format;
  EmberAnalyzer *analyzer;
  EmberQuery *query;
  const char *path;
  GCancellable *cancellable;
} Export;

static gboolean
fail (const Export *export, int code, GError **error)
{
  g_autofree char *name = g_filename_display_name (export->path);

  g_set_error (error, G_IO_ERROR, (int) g_io_error_from_errno (code), _ ("Cannot write “%s”: %s"),
               name, g_strerror (code));
  return FALSE;
}

/* Closes @fd, which may be the -1 of a failed open. */
static gboolean
write_and_close (const Export *export, int fd, gboolean sync, GError **error)
{
  FILE *out = fd >= 0 ? fdopen (fd, "w") : NULL;

  if (out == NULL) {
    fail (export, errno, error);
    if (fd >= 0)
      close (fd);
    return FALSE;
  }

  gboolean written =
      export->format->write (export->analyzer, export->query, out, export->cancellable, error);
  if (written && (fflush (out) != 0 || ferror (out) || (sync && fsync (fd) != 0)))
    written = fail (export, errno, error);
  if (fclose (out) != 0 && written)
    written = fail (export, errno, error);
  return written;
}

static int
move_into_place (const char *draft, const char *path, gboolean overwrite)
{
  if (!overwrite) {
    if (renameat2 (AT_FDCWD, draft, AT_FDCWD, path, RENAME_NOREPLACE) == 0)
      return 0;
    /* Some file systems lack the flag; there the look that was taken at the start has to do. */
    if (errno != EINVAL && errno != ENOSYS)
      return -1;
  }
  return rename (draft, path);
}

gboolean
ember_export_to_file (const EmberExportFormat *format, EmberAnalyzer *analyzer, EmberQuery *query,
                      const char *path, gboolean overwrite, GCancellable *cancellable,
                      GError **error)
{
  Export export = { format, analyzer, query, path, cancellable };
  struct stat old;
  gboolean exists = stat (path, &old) == 0;

  if (exists && !S_ISREG (old.st_mode))
    return write_and_close (&export, open (path, O_WRONLY | O_CLOEXEC | O_NOCTTY), FALSE, error);
  if (exists && !overwrite)
    return fail (&export, EEXIST, error);
  if (exists && access (path, W_OK) != 0)
    return fail (&export, errno, error);

  /* Through a link, replace the file and keep the link. */
  g_autofree char *resolved = realpath (path, NULL);
  const char *target = resolved != NULL ? resolved : path;
  g_autofree char *folder = g_path_get_dirname (target);
  g_autofree char *draft = g_build_filename (folder, ".emberline-XXXXXX", NULL);
  int fd = g_mkstemp_full (draft, O_WRONLY | O_CLOEXEC, exists ? (int) (old.st_mode & 0777) : 0666);

  if (fd < 0)
    return fail (&export, errno, error);
  if (write_and_close (&export, fd, TRUE, error)) {
    if (move_into_place (draft, target, overwrite) == 0)
      return TRUE;
    fail (&export, errno, error);
  }
  unlink (draft);
  return FALSE;
}
