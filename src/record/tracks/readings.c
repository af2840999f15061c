#include "record/tracks/readings.h"

void
ember_readings_init (EmberReadings *readings)
{
  g_mutex_init (&readings->lock);
  readings->waiting = g_array_new (FALSE, FALSE, sizeof (EmberTrackValue));
}

void
ember_readings_clear (EmberReadings *readings)
{
  g_mutex_clear (&readings->lock);
  g_array_unref (readings->waiting);
}

void
ember_readings_add (EmberReadings *readings, EmberSubject subject, gint64 time_ns, double value)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&readings->lock);
  EmberTrackValue reading = { subject, MAX (time_ns, 0), value };

  g_array_append_val (readings->waiting, reading);
}

GArray *
ember_readings_take (EmberReadings *readings, gint64 time_ns)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&readings->lock);
  g_autoptr (GArray) all = readings->waiting;
  GArray *taken = g_array_sized_new (FALSE, FALSE, sizeof (EmberTrackValue), all->len);

  readings->waiting = g_array_new (FALSE, FALSE, sizeof (EmberTrackValue));
  for (guint i = 0; i < all->len; i++) {
    const EmberTrackValue *reading = &g_array_index (all, EmberTrackValue, i);
    g_array_append_vals (reading->time_ns < time_ns ? taken : readings->waiting, reading, 1);
  }
  return taken;
}
