/* Temperatures: thermal zones, and the sensors of hwmon that are not those again. */
#include <glib/gi18n.h>

#include "record/tracks/files.h"
#include "record/tracks/gauges.h"
#include "record/tracks/source.h"

/* Asking a drive keeps it from spinning down, or brings it out of a low-power state. */
static const char *const drives[] = { "drivetemp", "nvme", NULL };

static void
add (EmberGauges *gauges, const char *folder, const char *name, const char *label)
{
  ember_gauges_add (gauges, folder, name,
                    (EmberGauge){ ember_subject_of_device (EMBER_TRACK_TEMPERATURE, label),
                                  .scale = 1e-3, .step = 0.5, .may_wake = TRUE });
}

static void
add_chip (EmberGauges *gauges, const char *folder, const char *chip)
{
  g_autoptr (GPtrArray) inputs = ember_file_list (folder, NULL, "temp*_input");

  for (guint i = 0; i < inputs->len; i++) {
    const char *name = ember_file_get_name (inputs->pdata[i]);
    g_autofree char *sensor = g_strndup (name, strlen (name) - strlen ("_input"));
    g_autofree char *label_name = g_strconcat (sensor, "_label", NULL);
    g_autofree char *label = ember_file_dup_text (folder, label_name);
    g_autofree char *title =
        g_strjoin (" ", chip, label == NULL && inputs->len > 1 ? sensor : label, NULL);

    /* Each of these interrupts its core; the package's sensor gives the hottest of them. */
    if (!g_str_has_prefix (title, "coretemp Core "))
      add (gauges, folder, name, title);
  }
}

static gpointer
open_source (const EmberRoots *roots, const char **why_not)
{
  g_autoptr (GPtrArray) zones = ember_file_list (roots->sys, "class/thermal", "thermal_zone*");
  g_autoptr (GPtrArray) chips = ember_file_list (roots->sys, "class/hwmon", "hwmon*");
  g_autoptr (GHashTable) zone_types = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  EmberGauges *gauges = ember_gauges_new ();

  for (guint i = 0; i < zones->len; i++) {
    char *type = ember_file_dup_text (zones->pdata[i], "type");
    if (type == NULL)
      continue;
    add (gauges, zones->pdata[i], "temp", type);
    /* As hwmon spells it. */
    g_hash_table_add (zone_types, g_strdelimit (type, "-", '_'));
  }
  for (guint i = 0; i < chips->len; i++) {
    g_autofree char *chip = ember_file_dup_text (chips->pdata[i], "name");
    if (chip != NULL && !g_hash_table_contains (zone_types, chip) &&
        !g_strv_contains (drives, chip))
      add_chip (gauges, chips->pdata[i], chip);
  }
  *why_not = _ ("There is no thermal zone and no hwmon sensor, as is usual for a virtual machine.");
  return ember_gauges_finish (gauges);
}

const EmberTrackSource ember_temperature_source = {
  "temperature", N_ ("Temperature"), 1000, TRUE, open_source, ember_gauges_poll, ember_gauges_close,
};
