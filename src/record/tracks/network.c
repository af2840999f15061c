/* Traffic that enters or leaves the machine. Bridges, bonds, VLANs and tunnels would count the same
 * bytes again. */
#include <glib/gi18n.h>

#include "record/tracks/files.h"
#include "record/tracks/gauges.h"
#include "record/tracks/source.h"

static gboolean
is_stacked (const char *folder)
{
  g_autoptr (GPtrArray) below = ember_file_list (folder, NULL, "lower_*");

  return below->len > 0;
}

static gboolean
is_hardware (const char *folder)
{
  return ember_file_exists (folder, "device");
}

/* A container's way out is one end of a veth pair. */
static gboolean
has_peer (const char *folder)
{
  gint64 peer = ember_file_read_number (folder, "iflink", 0);

  return peer != 0 && peer != ember_file_read_number (folder, "ifindex", 0);
}

static void
add (EmberGauges *gauges, const char *folder, EmberTrackKind kind, const char *name)
{
  ember_gauges_add (gauges, folder, name,
                    (EmberGauge){ ember_subject_of_device (kind, ember_file_get_name (folder)),
                                  .scale = 1, .step = 1, .accumulates = TRUE, .may_wake = TRUE });
}

static gpointer
open_those (const GPtrArray *interfaces, gboolean (*is_wanted) (const char *folder))
{
  EmberGauges *gauges = ember_gauges_new ();

  for (guint i = 0; i < interfaces->len; i++) {
    const char *folder = interfaces->pdata[i];

    if (!is_wanted (folder) || is_stacked (folder))
      continue;
    add (gauges, folder, EMBER_TRACK_NETWORK_IN, "statistics/rx_bytes");
    add (gauges, folder, EMBER_TRACK_NETWORK_OUT, "statistics/tx_bytes");
  }
  return ember_gauges_finish (gauges);
}

static gpointer
open_source (const EmberRoots *roots, const char **why_not)
{
  g_autoptr (GPtrArray) interfaces = ember_file_list (roots->sys, "class/net", "*");
  gpointer gauges = open_those (interfaces, is_hardware);

  *why_not = _ ("No network interface leads out of this machine.");
  return gauges != NULL ? gauges : open_those (interfaces, has_peer);
}

const EmberTrackSource ember_network_source = {
  "network", N_ ("Network traffic"), 200, TRUE, open_source, ember_gauges_poll, ember_gauges_close,
};
