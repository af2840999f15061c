#include "ingest/images.h"

#include <string.h>

#define DELETED " (deleted)"

/* Every program of a build maps the same libraries, and to look at a file takes system calls. */
#define RECHECK_US (50 * G_TIME_SPAN_MILLISECOND)

struct _EmberImages {
  EmberProfile *profile;
  gboolean is_lazy;
  const EmberIngestHost *host;
  gpointer data;
  GPtrArray *all;
  GHashTable *by_key; /* an image may have two keys: its inode's and its build-id's */
};

static void
image_free (gpointer data)
{
  EmberImage *image = data;

  g_clear_pointer (&image->table, ember_unwind_table_free);
  g_clear_pointer (&image->binary, ember_binary_unref);
  g_free (image->unopened);
  g_free (image->path);
  g_free (image->build_id);
  g_free (image);
}

EmberImages *
ember_images_new (EmberProfile *profile, gboolean is_lazy, const EmberIngestHost *host,
                  gpointer data)
{
  EmberImages *images = g_new (EmberImages, 1);

  *images = (EmberImages){ profile,
                           is_lazy,
                           host,
                           data,
                           g_ptr_array_new_with_free_func (image_free),
                           g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL) };
  return images;
}

void
ember_images_free (EmberImages *images)
{
  g_hash_table_unref (images->by_key);
  g_ptr_array_unref (images->all);
  g_free (images);
}

gboolean
ember_images_is_anonymous (const char *path)
{
  static const char *const prefixes[] = { "//anon",    "[anon",          "[heap]", "[stack",
                                          "/dev/zero", "/anon_hugepage", "/SYSV" };

  for (gsize i = 0; i < G_N_ELEMENTS (prefixes); i++)
    if (g_str_has_prefix (path, prefixes[i]))
      return TRUE;
  return path[0] == '\0';
}

static char *
make_key (const char *build_id, const EmberPerfMap *map, const char *path)
{
  if (build_id != NULL && build_id[0] != '\0')
    return g_strconcat (build_id, " ", path, NULL);
  /* 32-bit processes have another vDSO. */
  if (g_str_equal (path, "[vdso]"))
    return g_strconcat (map->end <= G_MAXUINT32 ? "32 " : "64 ", path, NULL);
  return g_strdup_printf ("%" G_GUINT64_FORMAT ":%" G_GUINT64_FORMAT " %s", map->device, map->inode,
                          path);
}

/* Of a mapping that @has_inode and no build-id, only the file can tell that it is another build. */
static EmberImage *
find (const EmberImages *images, const char *key, gboolean has_inode)
{
  EmberImage *image = g_hash_table_lookup (images->by_key, key);
  gint64 now_us = g_get_monotonic_time ();

  if (image == NULL || image->binary == NULL ||
      (!has_inode && now_us - image->intact_us < RECHECK_US))
    return image;
  if (ember_binary_is_overwritten (image->binary))
    return NULL;
  image->intact_us = now_us;
  return image;
}

static EmberImage *
add_image (EmberImages *images, const char *path, const char *build_id)
{
  EmberImage *image = g_new0 (EmberImage, 1);

  image->path = g_strdup (path);
  image->build_id = build_id != NULL && build_id[0] != '\0' ? g_strdup (build_id) : NULL;
  image->module = EMBER_NONE;
  g_ptr_array_add (images->all, image);
  return image;
}

/* An image that has become a module can still get its file, from a later process. */
static void
give_binary (EmberImages *images, EmberImage *image, EmberBinary *binary, gint32 pid)
{
  image->binary = ember_binary_ref (binary);
  image->table = ember_unwind_table_new (binary);
  if (image->module != EMBER_NONE && images->host->saw_module != NULL)
    images->host->saw_module (images->data, pid, image->module, binary);
}

static EmberBinary *
open_binary (const EmberImages *images, gint32 pid, const EmberPerfMap *map, const char *path)
{
  EmberPerfMap plain = *map;

  plain.path = path;
  return images->host->open_binary != NULL ? images->host->open_binary (images->data, pid, &plain)
                                           : NULL;
}

static EmberImage *
get_image (EmberImages *images, gint32 pid, const EmberPerfMap *map)
{
  g_autofree char *path = g_strdup (map->path);
  if (g_str_has_suffix (path, DELETED))
    path[strlen (path) - strlen (DELETED)] = '\0';

  g_autofree char *key = make_key (map->build_id, map, path);
  EmberImage *image = images->is_lazy ? g_hash_table_lookup (images->by_key, key)
                                      : find (images, key, map->inode != 0);
  if (image != NULL && (image->binary != NULL || images->is_lazy))
    return image;

  g_autoptr (EmberBinary) binary = images->is_lazy ? NULL : open_binary (images, pid, map, path);
  if (binary != NULL) {
    const char *build_id = ember_binary_get_build_id (binary);
    char *true_key = make_key (build_id, map, path);

    image = build_id != NULL ? find (images, true_key, map->inode != 0) : NULL;
    if (image == NULL)
      image = add_image (images, path, build_id);
    if (image->binary == NULL)
      give_binary (images, image, binary, pid);
    g_hash_table_insert (images->by_key, true_key, image);
  } else if (image == NULL) {
    image = add_image (images, path, map->build_id);
    image->unopened = images->is_lazy ? g_memdup2 (map, sizeof *map) : NULL;
  }
  g_hash_table_insert (images->by_key, g_steal_pointer (&key), image);
  return image;
}

EmberImage *
ember_images_get (EmberImages *images, gint32 pid, const EmberPerfMap *map)
{
  EmberImage *image = get_image (images, pid, map);

  if (image->binary != NULL && image->table == NULL)
    image->table = ember_unwind_table_new (image->binary);
  ember_images_touch (image);
  return image;
}

void
ember_images_touch (EmberImage *image)
{
  if (image != NULL)
    image->is_touched = TRUE;
}

static gboolean
is_useless (gpointer key, gpointer value, gpointer unused)
{
  const EmberImage *image = value;

  return !image->is_touched && image->module == EMBER_NONE;
}

void
ember_images_forget (EmberImages *images)
{
  g_hash_table_foreach_remove (images->by_key, is_useless, NULL);
  for (guint i = images->all->len; i-- > 0;) {
    EmberImage *image = images->all->pdata[i];

    if (is_useless (NULL, image, NULL))
      g_ptr_array_remove_index_fast (images->all, i);
    else if (image->is_touched)
      image->is_touched = FALSE;
    else
      g_clear_pointer (&image->table, ember_unwind_table_free);
  }
}

EmberImage *
ember_images_open (EmberImages *images, EmberImage *image, gint32 pid)
{
  g_autofree EmberPerfMap *map = g_steal_pointer (&image->unopened);
  g_autoptr (EmberBinary) binary = map != NULL ? open_binary (images, pid, map, image->path) : NULL;

  if (binary != NULL && image->build_id == NULL && ember_binary_get_build_id (binary) != NULL) {
    image->build_id = g_strdup (ember_binary_get_build_id (binary));

    g_autofree char *key = make_key (image->build_id, map, image->path);
    EmberImage *original = g_hash_table_lookup (images->by_key, key);
    if (original == NULL) {
      g_hash_table_insert (images->by_key, g_steal_pointer (&key), image);
    } else {
      g_clear_pointer (&original->unopened, g_free);
      image->original = original;
      image = original;
    }
  }
  if (binary != NULL && image->binary == NULL)
    give_binary (images, image, binary, pid);
  return image->original != NULL ? image->original : image;
}

EmberModuleId
ember_images_get_module (EmberImages *images, EmberImage *image, gint32 pid)
{
  if (image->module != EMBER_NONE)
    return image->module;

  EmberModule module = {
    .kind = g_str_equal (image->path, "[vdso]") ? EMBER_MODULE_VDSO : EMBER_MODULE_FILE,
    .path = image->path,
    .build_id = image->build_id,
    .size = image->binary != NULL ? ember_binary_get_size (image->binary) : 0,
    .mtime_ns = image->binary != NULL ? ember_binary_get_mtime_ns (image->binary) : 0,
  };
  image->module = ember_profile_add_module (images->profile, &module);
  if (images->host->saw_module != NULL)
    images->host->saw_module (images->data, pid, image->module, image->binary);
  return image->module;
}
