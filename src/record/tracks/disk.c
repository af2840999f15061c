/* Traffic of whole disks. What is stacked on them (partitions, device-mapper, RAID, loop devices)
 * would count the same bytes again, and has no hardware device. */
#include <glib/gi18n.h>

#include "record/tracks/files.h"
#include "record/tracks/gauges.h"
#include "record/tracks/source.h"

#define SECTOR_BYTES 512 /* whatever the disk's own are */
#define FIELD_SECTORS_READ 2
#define FIELD_SECTORS_WRITTEN 6

static void
add (EmberGauges *gauges, const char *folder, EmberTrackKind kind, guint field)
{
  ember_gauges_add (gauges, folder, "stat",
                    (EmberGauge){ ember_subject_of_device (kind, ember_file_get_name (folder)),
                                  field, SECTOR_BYTES, .step = 1, .accumulates = TRUE });
}

static gpointer
open_source (const EmberRoots *roots, const char **why_not)
{
  g_autoptr (GPtrArray) disks = ember_file_list (roots->sys, "block", "*");
  EmberGauges *gauges = ember_gauges_new ();

  for (guint i = 0; i < disks->len; i++) {
    const char *folder = disks->pdata[i];

    /* A hidden one is a path to an NVMe namespace, which is listed too. */
    if (!ember_file_exists (folder, "device") || ember_file_read_number (folder, "hidden", 0) != 0)
      continue;
    add (gauges, folder, EMBER_TRACK_DISK_READ, FIELD_SECTORS_READ);
    add (gauges, folder, EMBER_TRACK_DISK_WRITE, FIELD_SECTORS_WRITTEN);
  }
  *why_not = _ ("/sys/block lists no disk.");
  return ember_gauges_finish (gauges);
}

const EmberTrackSource ember_disk_source = {
  "disk", N_ ("Disk traffic"), 200, FALSE, open_source, ember_gauges_poll, ember_gauges_close,
};
