/* The library is loaded on first use: with libcurl it brings in some thirty others, which would
 * slow down every start. */
#include "binary/debuginfod.h"

#include <dlfcn.h>
#include <elfutils/debuginfod.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static struct {
  __typeof__ (debuginfod_begin) *begin;
  __typeof__ (debuginfod_end) *end;
  __typeof__ (debuginfod_find_debuginfo) *find_debuginfo;
  __typeof__ (debuginfod_find_executable) *find_executable;
  __typeof__ (debuginfod_set_progressfn) *set_progressfn;
  __typeof__ (debuginfod_set_user_data) *set_user_data;
  __typeof__ (debuginfod_get_user_data) *get_user_data;
} library;

struct _EmberDebuginfod {
  debuginfod_client *connection;
  gboolean unreachable;
};

static gpointer
load_library (gpointer unused)
{
  gpointer handle = dlopen (DEBUGINFOD_SONAME, RTLD_NOW | RTLD_LOCAL);

#define LOAD(name) ((library.name = dlsym (handle, "debuginfod_" #name)) != NULL)
  gboolean loaded = handle != NULL && LOAD (begin) && LOAD (end) && LOAD (find_debuginfo) &&
                    LOAD (find_executable) && LOAD (set_progressfn) && LOAD (set_user_data) &&
                    LOAD (get_user_data);
#undef LOAD
  return loaded ? handle : NULL;
}

gboolean
ember_build_id_is_valid (const char *build_id)
{
  gsize length = build_id != NULL ? strspn (build_id, "0123456789abcdef") : 0;

  return length >= 4 && length <= 128 && build_id[length] == '\0';
}

gboolean
ember_debuginfod_is_configured (void)
{
  const char *urls = g_getenv (DEBUGINFOD_URLS_ENV_VAR);

  return urls != NULL && urls[strspn (urls, " ")] != '\0';
}

char *
ember_debuginfod_get_cache_path (const char *build_id, EmberDownload what)
{
  const char *name = what == EMBER_DOWNLOAD_BINARY ? "executable" : "debuginfo";
  const char *chosen = g_getenv (DEBUGINFOD_CACHE_PATH_ENV_VAR);

  if (!ember_debuginfod_is_configured ())
    return NULL;
  if (chosen != NULL)
    return g_build_filename (chosen, build_id, name, NULL);

  g_autofree char *old = g_build_filename (g_get_home_dir (), ".debuginfod_client_cache", NULL);
  if (g_file_test (old, G_FILE_TEST_IS_DIR))
    return g_build_filename (old, build_id, name, NULL);
  return g_build_filename (g_get_user_cache_dir (), "debuginfod_client", build_id, name, NULL);
}

EmberDebuginfod *
ember_debuginfod_new (void)
{
  return g_new0 (EmberDebuginfod, 1);
}

void
ember_debuginfod_free (EmberDebuginfod *client)
{
  if (client->connection != NULL)
    library.end (client->connection);
  g_free (client);
}

static int
should_stop (debuginfod_client *connection, long done, long total)
{
  return g_cancellable_is_cancelled (library.get_user_data (connection));
}

/* Before 0.190 the library takes a cancelled download for a file that no server has, notes that
 * with an empty file, and does not ask again for ten minutes. */
static void
forget_miss (const char *build_id, EmberDownload what)
{
  g_autofree char *path = ember_debuginfod_get_cache_path (build_id, what);
  struct stat status;

  if (lstat (path, &status) == 0 && S_ISREG (status.st_mode) && status.st_size == 0)
    unlink (path);
}

EmberBinary *
ember_debuginfod_download (EmberDebuginfod *client, const char *build_id, EmberDownload what,
                           GCancellable *cancellable)
{
  static GOnce loading = G_ONCE_INIT;
  char *path = NULL;

  if (client->unreachable || !ember_build_id_is_valid (build_id) ||
      !ember_debuginfod_is_configured () || g_cancellable_is_cancelled (cancellable) ||
      g_once (&loading, load_library, NULL) == NULL)
    return NULL;
  if (client->connection == NULL && (client->connection = library.begin ()) == NULL)
    return NULL;

  library.set_user_data (client->connection, cancellable);
  library.set_progressfn (client->connection, should_stop);
  int fd = (what == EMBER_DOWNLOAD_BINARY ? library.find_executable : library.find_debuginfo) (
      client->connection, (const guchar *) build_id, 0, &path);
  if (fd < 0) {
    if (g_cancellable_is_cancelled (cancellable))
      forget_miss (build_id, what);
    else
      client->unreachable = fd == -ETIME || fd == -ECONNREFUSED || fd == -EHOSTUNREACH;
    return NULL;
  }

  g_autoptr (EmberBinary) binary = ember_binary_new_from_fd (fd, path, NULL);
  free (path);
  if (binary == NULL || g_strcmp0 (ember_binary_get_build_id (binary), build_id) != 0)
    return NULL;
  return g_steal_pointer (&binary);
}
