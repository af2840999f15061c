#include "store/draft.h"

#include <fcntl.h>
#include <glib/gi18n.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static gboolean
fail (int code, GError **error)
{
  g_set_error_literal (error, G_IO_ERROR, (int) g_io_error_from_errno (code), g_strerror (code));
  return FALSE;
}

static gboolean
check_destination (const EmberDraft *draft, GError **error)
{
  struct stat status;

  if (lstat (draft->destination, &status) != 0)
    return errno == ENOENT || fail (errno, error);
  if (S_ISDIR (status.st_mode))
    return fail (EISDIR, error);
  if (!S_ISREG (status.st_mode)) {
    g_set_error_literal (error, G_IO_ERROR, G_IO_ERROR_NOT_REGULAR_FILE,
                         _ ("A capture or a database can only be written to a regular file"));
    return FALSE;
  }
  if (!(draft->flags & EMBER_DRAFT_OVERWRITE))
    return fail (EEXIST, error);
  return access (draft->destination, W_OK) == 0 || fail (errno, error);
}

gboolean
ember_draft_begin (EmberDraft *draft, const char *destination, EmberDraftFlags flags,
                   GError **error)
{
  g_autofree char *resolved = realpath (destination, NULL);
  g_autofree char *here = g_get_current_dir ();

  draft->flags = flags;
  if (resolved != NULL)
    draft->destination = g_steal_pointer (&resolved);
  else
    draft->destination = g_build_filename (destination[0] == '/' ? "/" : here, destination, NULL);
  if (!check_destination (draft, error))
    return FALSE;

  g_autofree char *folder = g_path_get_dirname (draft->destination);
  g_autofree char *path = g_build_filename (folder, ".emberline-XXXXXX", NULL);
  struct stat old;
  int mode = flags & EMBER_DRAFT_PRIVATE            ? 0600
             : stat (draft->destination, &old) == 0 ? (int) (old.st_mode & 0777) | 0600
                                                    : 0666;
  int fd = g_mkstemp_full (path, O_RDWR | O_CLOEXEC, mode);
  if (fd < 0)
    return fail (errno, error);
  close (fd);
  draft->path = g_steal_pointer (&path);
  return TRUE;
}

gboolean
ember_draft_put_in_place (EmberDraft *draft, GError **error)
{
  g_autofree char *journal = g_strconcat (draft->destination, "-journal", NULL);

  if ((draft->flags & EMBER_DRAFT_OVERWRITE) ||
      renameat2 (AT_FDCWD, draft->path, AT_FDCWD, draft->destination, RENAME_NOREPLACE) != 0) {
    /* Not every file system knows RENAME_NOREPLACE. */
    if (!check_destination (draft, error))
      return FALSE;
    if (rename (draft->path, draft->destination) != 0)
      return fail (errno, error);
  }
  /* SQLite would roll the journal of the file that stood here back into ours. */
  if (draft->flags & EMBER_DRAFT_DATABASE)
    unlink (journal);
  g_clear_pointer (&draft->path, g_free);
  return TRUE;
}

void
ember_draft_clear (EmberDraft *draft)
{
  if (draft->path != NULL)
    unlink (draft->path);
  g_clear_pointer (&draft->path, g_free);
  g_clear_pointer (&draft->destination, g_free);
}
