#include "record/tracks/gauges.h"

#include <math.h>

#include "record/system.h"
#include "record/tracks/files.h"

/* Over less than this, a count that moves in steps makes a wild rate. */
#define MIN_INTERVAL_NS (20 * EMBER_NS_PER_MS)

typedef struct {
  EmberGauge gauge;
  int fd;
  int status_fd; /* of the device's power management, or -1 */

  /* Where it accumulates. */
  gint64 count; /* -1 if unknown */
  gint64 counted_ns;
  gint64 first_ns; /* -1 before the first count */
  gboolean has_grown;
} Open;

struct _EmberGauges {
  GArray *open;
};

EmberGauges *
ember_gauges_new (void)
{
  EmberGauges *gauges = g_new (EmberGauges, 1);

  gauges->open = g_array_new (FALSE, FALSE, sizeof (Open));
  return gauges;
}

gboolean
ember_gauges_have (const EmberGauges *gauges, EmberSubject subject)
{
  for (guint i = 0; i < gauges->open->len; i++) {
    const EmberSubject *other = &g_array_index (gauges->open, Open, i).gauge.subject;
    if (other->kind == subject.kind && other->label == subject.label && other->cpu == subject.cpu)
      return TRUE;
  }
  return FALSE;
}

gboolean
ember_gauges_add (EmberGauges *gauges, const char *folder, const char *name, EmberGauge gauge)
{
  Open open = { gauge, ember_file_open (folder, name), -1, .count = -1, .first_ns = -1 };

  if (open.fd < 0)
    return FALSE;
  if (gauge.may_wake)
    open.status_fd = ember_file_open (folder, "device/power/runtime_status");
  for (guint n = 2; gauge.subject.label != NULL && ember_gauges_have (gauges, open.gauge.subject);
       n++) {
    g_autofree char *label = g_strdup_printf ("%s #%u", gauge.subject.label, n);
    open.gauge.subject.label = g_intern_string (label);
  }
  g_array_append_val (gauges->open, open);
  return TRUE;
}

gpointer
ember_gauges_finish (EmberGauges *gauges)
{
  if (gauges->open->len > 0)
    return gauges;
  ember_gauges_close (gauges);
  return NULL;
}

static gboolean
is_asleep (const Open *open)
{
  char status[16];

  return open->status_fd >= 0 && ember_file_reread (open->status_fd, status, sizeof status) &&
         g_str_has_prefix (status, "suspend");
}

static gboolean
read_number (const Open *open, gint64 *number)
{
  char text[256];

  return ember_file_reread (open->fd, text, sizeof text) &&
         ember_parse_field (text, open->gauge.field, number);
}

static void
poll_level (const Open *open, gint64 time_ns, EmberReadings *readings)
{
  gint64 number;
  double value = !is_asleep (open) && read_number (open, &number)
                     ? ember_round_to ((double) number * open->gauge.scale, open->gauge.step)
                     : NAN;

  ember_readings_add (readings, open->gauge.subject, time_ns, value);
}

/* NaN if the count was reset, or could not be read. */
static double
find_growth (const Open *open, gint64 count)
{
  if (count < 0 || open->count < 0)
    return NAN;
  if (count >= open->count)
    return (double) (count - open->count);
  return open->gauge.range >= open->count ? (double) (open->gauge.range - open->count + count)
                                          : NAN;
}

static void
poll_rate (Open *open, gint64 time_ns, EmberReadings *readings)
{
  gint64 count = open->count; /* as a device that sleeps counts nothing */

  if (open->first_ns >= 0 && time_ns - open->counted_ns < MIN_INTERVAL_NS)
    return;
  if (!is_asleep (open) && !read_number (open, &count))
    count = -1;

  double growth = find_growth (open, count);
  if (growth > 0 && !open->has_grown && open->counted_ns > open->first_ns)
    ember_readings_add (readings, open->gauge.subject, open->first_ns, 0);
  open->has_grown |= growth > 0;
  if (open->has_grown)
    ember_readings_add (
        readings, open->gauge.subject, open->counted_ns,
        ember_round_to (growth * open->gauge.scale * 1e9 / (double) (time_ns - open->counted_ns),
                        open->gauge.step));

  if (open->first_ns < 0)
    open->first_ns = time_ns;
  open->count = count;
  open->counted_ns = time_ns;
}

void
ember_gauges_poll (gpointer gauges, gint64 time_ns, EmberReadings *readings)
{
  GArray *all = ((EmberGauges *) gauges)->open;

  for (guint i = 0; i < all->len; i++) {
    Open *open = &g_array_index (all, Open, i);
    if (open->gauge.accumulates)
      poll_rate (open, time_ns, readings);
    else
      poll_level (open, time_ns, readings);
  }
}

void
ember_gauges_close (gpointer gauges)
{
  GArray *all = ((EmberGauges *) gauges)->open;

  for (guint i = 0; i < all->len; i++) {
    ember_close (&g_array_index (all, Open, i).fd);
    ember_close (&g_array_index (all, Open, i).status_fd);
  }
  g_array_unref (all);
  g_free (gauges);
}
