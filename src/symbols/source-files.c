#include "symbols/source-files.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "binary/finder.h"

#define MAX_FILE_SIZE (32 << 20)

static EmberSource *
read_source (int fd, const char *path, const EmberSourceBuild *build)
{
  struct stat status;

  if (fstat (fd, &status) != 0 || status.st_size > MAX_FILE_SIZE)
    return NULL;

  gsize size = (gsize) status.st_size;
  g_autofree char *text = g_malloc (size + 1);
  if (TEMP_FAILURE_RETRY (read (fd, text, size)) != status.st_size ||
      memchr (text, 0, size) != NULL)
    return NULL;

  EmberSource *source = ember_source_new (path, text, (guint32) size, 0, NULL);
  gint64 seconds = build->built_ns / 1000000000, rest_ns = build->built_ns % 1000000000;
  gboolean is_newer = status.st_mtim.tv_sec != seconds ? status.st_mtim.tv_sec > seconds
                                                       : status.st_mtim.tv_nsec > rest_ns;
  if (build->digest != NULL)
    source->flags =
        memcmp (build->digest, source->digest, EMBER_DIGEST_SIZE) != 0 ? EMBER_SOURCE_DIFFERS : 0;
  else if (build->built_ns > 0 && is_newer)
    source->flags = EMBER_SOURCE_NEWER;
  return source;
}

/* Keys, passwords and settings have other names, whatever a "#line" may claim. */
static gboolean
is_named_like_source (const char *path)
{
  static const char *const extensions[] = {
    "adb", "ads",   "asm", "c",   "c++",  "cc",  "cpp",  "cppm", "cr",  "cu",  "cuh",
    "cxx", "d",     "def", "f",   "f03",  "f08", "f77",  "f90",  "f95", "for", "go",
    "h",   "h++",   "hh",  "hpp", "hs",   "hxx", "inc",  "inl",  "ipp", "ixx", "jl",
    "l",   "ll",    "m",   "ml",  "mm",   "nim", "odin", "pas",  "pp",  "pyx", "rs",
    "s",   "swift", "tcc", "tpp", "vala", "y",   "yy",   "zig",  NULL,
  };
  const char *name = strrchr (path, '/');
  const char *dot = name != NULL ? strrchr (name, '.') : NULL;

  if (dot == NULL)
    return strstr (path, "/include/c++/") != NULL;

  g_autofree char *extension = g_ascii_strdown (dot + 1, -1);
  return name[1] != '.' && g_strv_contains (extensions, extension);
}

gboolean
ember_uid_is_own (guint32 uid)
{
  const char *sudo = geteuid () == 0 ? g_getenv ("SUDO_UID") : NULL;
  guint64 invoker;

  return uid == geteuid () ||
         (sudo != NULL && g_ascii_string_to_unsigned (sudo, 10, 0, G_MAXUINT32, &invoker, NULL) &&
          uid == invoker);
}

static gboolean
is_public (int root_fd, const char *real_path, const struct stat *file)
{
  g_autofree char *folder = g_strdup (real_path);
  struct stat status;

  for (char *slash; (slash = strrchr (folder, '/')) != NULL && slash > folder;) {
    *slash = '\0';
    if (fstatat (root_fd, folder + (root_fd != AT_FDCWD), &status, AT_SYMLINK_NOFOLLOW) != 0 ||
        !S_ISDIR (status.st_mode) || (status.st_mode & S_IXOTH) == 0)
      return FALSE;
  }
  return (file->st_mode & S_IROTH) != 0;
}

/* What is judged is the file that was opened, by the name that it has after all links. */
EmberSource *
ember_source_read_to_embed (const char *path, int root_fd, gboolean is_own_binary,
                            const EmberSourceBuild *build)
{
  int root = root_fd >= 0 ? root_fd : AT_FDCWD;
  g_autofree char *real_path = NULL;
  int fd = g_path_is_absolute (path) ? ember_open_regular (root, path, &real_path) : -1;
  EmberSource *source = NULL;
  struct stat status;

  if (fd < 0)
    return NULL;
  if (real_path != NULL && is_named_like_source (real_path) && fstat (fd, &status) == 0 &&
      ((is_own_binary && ember_uid_is_own (status.st_uid)) || is_public (root, real_path, &status)))
    source = read_source (fd, path, build);
  close (fd);
  return source;
}

/* @path under @map, or NULL if that is about another folder. An empty OLD is where relative paths
 * start. */
static char *
apply_map (const char *map, const char *path)
{
  const char *equals = strchr (map, '=');
  gsize length = equals != NULL ? (gsize) (equals - map) : 0;

  if (equals == NULL || strncmp (map, path, length) != 0)
    return NULL;
  if (length == 0 ? path[0] == '/'
                  : map[length - 1] != '/' && path[length] != '/' && path[length] != '\0')
    return NULL;
  return g_build_filename (equals + 1, path + length, NULL);
}

typedef struct {
  char *path;
  const char *chosen; /* the folder or file that the user named, or NULL */
} Candidate;

static void
clear_candidate (gpointer data)
{
  g_free (((Candidate *) data)->path);
}

static GArray *
list_candidates (const char *path, const EmberSourcePlaces *places)
{
  GArray *candidates = g_array_new (FALSE, FALSE, sizeof (Candidate));

  g_array_set_clear_func (candidates, clear_candidate);
  for (const char *const *map = places->maps; map != NULL && *map != NULL; map++) {
    char *mapped = apply_map (*map, path);
    if (mapped != NULL)
      g_array_append_vals (candidates, &(Candidate){ mapped, strchr (*map, '=') + 1 }, 1);
  }
  for (const char *const *folder = places->directories; folder != NULL && *folder != NULL; folder++)
    for (const char *end = path; *end != '\0'; end = strchrnul (end + 1, '/'))
      g_array_append_vals (candidates,
                           &(Candidate){ g_build_filename (*folder, end, NULL), *folder }, 1);
  if (g_path_is_absolute (path))
    g_array_append_vals (candidates, &(Candidate){ g_strdup (path), NULL }, 1);
  return candidates;
}

/* The capture may be a stranger's, and its paths can lead anywhere by ".." or through links. */
static gboolean
may_show (const Candidate *candidate, const char *real_path)
{
  g_autofree char *chosen = candidate->chosen != NULL ? realpath (candidate->chosen, NULL) : NULL;
  gsize length = chosen != NULL ? strlen (chosen) : 0;

  return is_named_like_source (real_path) ||
         (chosen != NULL && g_str_has_prefix (real_path, chosen) &&
          (real_path[length] == '/' || real_path[length] == '\0'));
}

EmberSource *
ember_source_find (const char *path, const EmberSourcePlaces *places, const EmberSourceBuild *build,
                   char **found_at)
{
  g_autoptr (GArray) candidates = list_candidates (path, places);
  EmberSource *best = NULL;
  const char *best_path = NULL;

  for (guint i = 0; i < candidates->len && (best == NULL || best->flags != 0); i++) {
    const Candidate *candidate = &g_array_index (candidates, Candidate, i);
    g_autofree char *real_path = NULL;
    int fd = ember_open_regular (AT_FDCWD, candidate->path, &real_path);
    if (fd < 0)
      continue;

    g_autoptr (EmberSource) source =
        real_path != NULL && may_show (candidate, real_path) ? read_source (fd, path, build) : NULL;
    close (fd);
    if (source != NULL && (best == NULL || source->flags == 0)) {
      g_clear_pointer (&best, ember_source_unref);
      best = g_steal_pointer (&source);
      best_path = candidate->path;
    }
  }
  *found_at = g_strdup (best_path);
  return best;
}

char *
ember_source_map_between (const char *recorded, const char *actual)
{
  int old_length = (int) strlen (recorded), new_length = (int) strlen (actual);

  /* Drops the longest end that they share, in whole parts. */
  for (int o = old_length, n = new_length; o > 0 && n > 1 && recorded[o - 1] == actual[n - 1];) {
    o--;
    n--;
    if (o == 0 ? recorded[0] != '/' && actual[n - 1] == '/' : recorded[o] == '/') {
      old_length = o;
      new_length = n;
    }
  }
  return g_strdup_printf ("%.*s=%.*s", old_length, recorded, new_length, actual);
}
