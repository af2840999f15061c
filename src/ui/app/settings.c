#include "ui/app/settings.h"

#include <gtk/gtk.h>

#include "config.h"

#define MAX_RECENT 12

/* Looks beside the program first, so that the build tree and any prefix work as they are. */
static GSettingsSchema *
find_schema (void)
{
  static const char *const folders[] = { "../../data", "../share/glib-2.0/schemas" };
  g_autofree char *program = g_file_read_link ("/proc/self/exe", NULL);
  g_autofree char *home = g_path_get_dirname (program != NULL ? program : "/");
  GSettingsSchemaSource *installed = g_settings_schema_source_get_default ();
  GSettingsSchema *schema = NULL;

  for (guint i = 0; i < G_N_ELEMENTS (folders) && schema == NULL; i++) {
    g_autofree char *folder = g_build_filename (home, folders[i], NULL);
    g_autoptr (GSettingsSchemaSource) source =
        g_settings_schema_source_new_from_directory (folder, NULL, FALSE, NULL);

    if (source != NULL)
      schema = g_settings_schema_source_lookup (source, EMBER_APP_ID, FALSE);
  }
  if (schema == NULL && installed != NULL)
    schema = g_settings_schema_source_lookup (installed, EMBER_APP_ID, TRUE);
  return schema;
}

GSettings *
ember_settings_get (void)
{
  static GSettings *settings;

  if (settings == NULL) {
    g_autoptr (GSettingsSchema) schema = find_schema ();

    if (schema == NULL)
      g_error ("The settings schema %s is not installed.", EMBER_APP_ID);
    settings = g_settings_new_full (schema, NULL, NULL);
  }
  return settings;
}

void
ember_settings_add_recent (const char *path)
{
  g_autoptr (GVariant) value = g_settings_get_value (ember_settings_get (), EMBER_SETTING_RECENT);
  g_autofree const char **before = g_variant_get_bytestring_array (value, NULL);
  const char *paths[MAX_RECENT] = { path };
  gssize n_paths = 1;
  gboolean enabled;

  g_object_get (gtk_settings_get_default (), "gtk-recent-files-enabled", &enabled, NULL);
  if (!enabled)
    return;

  for (const char **other = before; *other != NULL && n_paths < MAX_RECENT; other++)
    if (!g_str_equal (*other, path))
      paths[n_paths++] = *other;
  g_settings_set_value (ember_settings_get (), EMBER_SETTING_RECENT,
                        g_variant_new_bytestring_array (paths, n_paths));
}
