#include "record/tracks/files.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <string.h>

#include "profile/ids.h"
#include "record/system.h"

int
ember_file_open (const char *folder, const char *name)
{
  g_autofree char *path = g_build_filename (folder, name, NULL);

  return ember_keep_if_spare (open (path, O_RDONLY | O_CLOEXEC));
}

gboolean
ember_file_reread (int fd, char *text, gsize size)
{
  gssize length = TEMP_FAILURE_RETRY (pread (fd, text, size - 1, 0));

  text[MAX (length, 0)] = '\0';
  return length > 0;
}

gboolean
ember_file_exists (const char *folder, const char *name)
{
  g_autofree char *path = g_build_filename (folder, name, NULL);

  return access (path, F_OK) == 0;
}

char *
ember_file_dup_text (const char *folder, const char *name)
{
  ember_autofd int fd = ember_file_open (folder, name);
  char text[4096];

  return fd >= 0 && ember_file_reread (fd, text, sizeof text) ? g_strdup (g_strstrip (text)) : NULL;
}

gint64
ember_file_read_number (const char *folder, const char *name, gint64 fallback)
{
  g_autofree char *text = ember_file_dup_text (folder, name);
  gint64 number;

  return text != NULL && ember_parse_field (text, 0, &number) ? number : fallback;
}

static int
compare_paths (gconstpointer a, gconstpointer b)
{
  return strverscmp (*(const char *const *) a, *(const char *const *) b);
}

GPtrArray *
ember_file_list (const char *root, const char *folder, const char *pattern)
{
  GPtrArray *paths = g_ptr_array_new_with_free_func (g_free);
  g_autofree char *path = g_build_filename (root, folder, NULL);
  g_autoptr (GDir) dir = g_dir_open (path, 0, NULL);

  for (const char *name; dir != NULL && (name = g_dir_read_name (dir)) != NULL;)
    if (g_pattern_match_simple (pattern, name))
      g_ptr_array_add (paths, g_build_filename (path, name, NULL));
  g_ptr_array_sort (paths, compare_paths);
  return paths;
}

const char *
ember_file_get_name (const char *path)
{
  const char *slash = strrchr (path, '/');

  return slash != NULL ? slash + 1 : path;
}

gboolean
ember_parse_field (const char *text, guint index, gint64 *number)
{
  char *end;

  text += strspn (text, " \t");
  for (guint i = 0; i < index; i++) {
    text += strcspn (text, " \t\n");
    text += strspn (text, " \t");
  }
  *number = g_ascii_strtoll (text, &end, 10);
  return end != text && *text != '\n';
}

gint64
ember_parse_kib (const char *text, const char *key)
{
  const char *line = strstr (text, key);
  gint64 kib;

  while (line != NULL && line != text && line[-1] != '\n')
    line = strstr (line + 1, key);
  return line != NULL && ember_parse_field (line + strlen (key), 0, &kib) && kib >= 0 &&
                 kib < G_MAXINT64 / 1024
             ? kib * 1024
             : -1;
}

GArray *
ember_parse_cpus (const char *text)
{
  GArray *cpus = g_array_new (FALSE, FALSE, sizeof (guint));

  while (text != NULL && g_ascii_isdigit (*text)) {
    char *end;
    guint64 first = g_ascii_strtoull (text, &end, 10);
    guint64 last = *end == '-' ? g_ascii_strtoull (end + 1, &end, 10) : first;

    for (guint cpu = (guint) MIN (first, EMBER_NO_CPU); cpu <= last && cpu < EMBER_NO_CPU; cpu++)
      g_array_append_val (cpus, cpu);
    text = *end == ',' ? end + 1 : NULL;
  }
  return cpus;
}

double
ember_round_to (double value, double step)
{
  /* Dividing by 10 gives the double nearest to 0.3, which multiplying by 0.1 does not. */
  return step < 1 ? round (value / step) / round (1 / step) : round (value / step) * step;
}
