#include "fuzz/own-files.h"

#include <dirent.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define DESCRIPTORS "/proc/self/fd/"

static char *root;
static gboolean is_in_target; /* libFuzzer's own calls come here too */

static int
remove_entry (const char *path, const struct stat *status, int type, struct FTW *place)
{
  return remove (path);
}

static void
remove_root (void)
{
  nftw (root, remove_entry, 8, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
}

void
fuzz_enter_own_root (void)
{
  root = g_dir_make_tmp ("emberline-fuzz-XXXXXX", NULL);
  g_assert_nonnull (root);
  atexit (remove_root);
}

static gboolean
is_descriptor (const char *path)
{
  return g_str_has_prefix (path, DESCRIPTORS) &&
         g_ascii_string_to_unsigned (path + strlen (DESCRIPTORS), 10, STDERR_FILENO + 1, G_MAXINT,
                                     NULL, NULL);
}

char *
fuzz_get_own_path (const char *path)
{
  if (strstr (path, "..") != NULL)
    return g_strdup (""); /* which no file has */
  if (g_str_has_prefix (path, root) || is_descriptor (path))
    return g_strdup (path);
  return g_strconcat (root, "/", path, NULL);
}

void
fuzz_put_file (const char *path, gconstpointer bytes, gssize size)
{
  g_autofree char *own = fuzz_get_own_path (path);
  g_autofree char *folder = g_path_get_dirname (own);

  g_mkdir_with_parents (folder, 0700);
  g_assert_true (g_file_set_contents_full (own, bytes, size, G_FILE_SET_CONTENTS_NONE, 0600, NULL));
}

/* A descriptor of a folder can only have come from here. */
static char *
resolve (int at, const char *path)
{
  if (!is_in_target || (at != AT_FDCWD && *path != '/' && strstr (path, "..") == NULL))
    return g_strdup (path);
  return fuzz_get_own_path (path);
}

int __real_LLVMFuzzerTestOneInput (const guint8 *data, size_t size);

int
__wrap_LLVMFuzzerTestOneInput (const guint8 *data, size_t size)
{
  is_in_target = TRUE;
  __real_LLVMFuzzerTestOneInput (data, size);
  is_in_target = FALSE;
  return 0;
}

/* meson.build lists the same names. */
#define WRAP(Result, name, folder, parameters, arguments) \
  Result __real_##name parameters;                        \
  Result __wrap_##name parameters                         \
  {                                                       \
    g_autofree char *own = resolve (folder, path);        \
    return __real_##name arguments;                       \
  }

WRAP (int, open64, AT_FDCWD, (const char *path, int flags, mode_t mode), (own, flags, mode))
WRAP (int, openat64, at, (int at, const char *path, int flags, mode_t mode), (at, own, flags, mode))
WRAP (FILE *, fopen64, AT_FDCWD, (const char *path, const char *mode), (own, mode))
WRAP (DIR *, opendir, AT_FDCWD, (const char *path), (own))
WRAP (int, access, AT_FDCWD, (const char *path, int mode), (own, mode))
WRAP (int, stat64, AT_FDCWD, (const char *path, struct stat *status), (own, status))
WRAP (int, lstat64, AT_FDCWD, (const char *path, struct stat *status), (own, status))
WRAP (char *, realpath, AT_FDCWD, (const char *path, char *resolved), (own, resolved))
WRAP (gboolean, g_file_test, AT_FDCWD, (const char *path, GFileTest test), (own, test))
WRAP (char *, g_file_read_link, AT_FDCWD, (const char *path, GError **error), (own, error))
WRAP (GDir *, g_dir_open, AT_FDCWD, (const char *path, guint flags, GError **error),
      (own, flags, error))
WRAP (gboolean, g_file_get_contents, AT_FDCWD,
      (const char *path, char **text, gsize *size, GError **error), (own, text, size, error))
