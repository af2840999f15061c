#include "ingest/meters.h"

#include "profile/pair-index.h"

typedef struct {
  EmberIngestEvent event;
  EmberMetricId time_metric; /* each of these may be EMBER_NONE */
  EmberMetricId metric;
  EmberMetricId *reading_metrics;
  /* A row for each counter, by its id and its thread: the number of losses, then its readings. */
  EmberPairIndex places;
  GArray *last_readings;
  GArray *owed; /* a row of readings for each thread, which its next sample gets */
} Meter;

typedef struct {
  guint64 weight;
  gsize n_unscaled; /* the last rows of its series */
} Tally;

struct _EmberMeters {
  EmberProfile *profile;
  GArray *meters;
  GArray *tallies; /* by EmberMetricId */
  guint64 n_losses;
};

static void
meter_clear (gpointer data)
{
  Meter *meter = data;

  g_free (meter->reading_metrics);
  ember_pair_index_clear (&meter->places);
  g_array_unref (meter->last_readings);
  g_array_unref (meter->owed);
}

EmberMeters *
ember_meters_new (EmberProfile *profile)
{
  EmberMeters *meters = g_new0 (EmberMeters, 1);

  meters->profile = profile;
  meters->meters = g_array_new (FALSE, FALSE, sizeof (Meter));
  meters->tallies = g_array_new (FALSE, TRUE, sizeof (Tally));
  g_array_set_clear_func (meters->meters, meter_clear);
  return meters;
}

void
ember_meters_free (EmberMeters *meters)
{
  g_array_unref (meters->meters);
  g_array_unref (meters->tallies);
  g_free (meters);
}

static EmberMetricId
add_metric (EmberMeters *meters, EmberIngestMetric metric, EmberSeriesId series, guint column)
{
  if (metric.name == NULL)
    return EMBER_NONE;
  if (series == EMBER_NONE)
    series = ember_profile_add_series (meters->profile, 1);

  EmberMetricId id = ember_profile_add_metric (
      meters->profile, &(EmberMetric){ metric.name, metric.unit, series, column, FALSE });
  g_array_set_size (meters->tallies, id + 1);
  return id;
}

guint32
ember_meters_add_event (EmberMeters *meters, const EmberIngestEvent *event)
{
  Meter meter = {
    .event = *event,
    .time_metric = EMBER_NONE,
    .reading_metrics = g_new (EmberMetricId, event->n_readings),
    .last_readings = g_array_new (FALSE, TRUE, sizeof (guint64)),
    .owed = g_array_new (FALSE, TRUE, sizeof (guint64)),
  };

  if (event->role == EMBER_ROLE_TIMER) {
    EmberSeriesId series =
        ember_profile_add_series (meters->profile, event->metric.name != NULL ? 2 : 1);
    meter.time_metric = add_metric (
        meters, (EmberIngestMetric){ EMBER_METRIC_CPU, EMBER_UNIT_NANOSECONDS }, series, 0);
    meter.metric = add_metric (meters, event->metric, series, 1);
  } else {
    meter.metric = add_metric (meters, event->metric, EMBER_NONE, 0);
  }
  for (guint i = 0; i < event->n_readings; i++)
    meter.reading_metrics[i] = add_metric (meters, event->readings[i], EMBER_NONE, 0);

  meter.event.metric.name = ember_profile_intern (meters->profile, event->metric.name);
  meter.event.readings = NULL;
  g_array_append_val (meters->meters, meter);
  return meters->meters->len - 1;
}

const EmberIngestEvent *
ember_meters_get_event (const EmberMeters *meters, guint32 event)
{
  return event < meters->meters->len ? &g_array_index (meters->meters, Meter, event).event : NULL;
}

/* Returns @weight, or less: no sum of a metric may overflow, whatever the records say. */
static guint64
tally (EmberMeters *meters, EmberMetricId metric, guint64 weight)
{
  if (metric == EMBER_NONE)
    return 0;

  Tally *known = &g_array_index (meters->tallies, Tally, metric);
  weight = MIN (weight, G_MAXUINT64 - known->weight);
  known->weight += weight;
  known->n_unscaled++;
  return weight;
}

static void
append (EmberMeters *meters, EmberMetricId metric, const EmberSighting *at, const guint64 *weights)
{
  if (metric != EMBER_NONE)
    ember_series_append (&meters->profile->series[meters->profile->metrics[metric].series],
                         at->time_ns, at->thread, at->cpu, at->stack, weights);
}

/* Adds to what is owed to @thread what the readings have risen by, and returns that. */
static guint64 *
take_readings (EmberMeters *meters, Meter *meter, const EmberPerfRecord *record,
               EmberThreadId thread)
{
  const EmberPerfSample *sample = &record->sample;
  guint n = meter->event.n_readings;
  guint n_rows = meter->last_readings->len / (n + 1);
  guint64 id = meter->event.is_inherited ? record->id : record->cpu;
  guint row = ember_pair_index_intern (
      &meter->places, meter->event.is_inherited ? (guint32) record->tid : 0,
      sample->reading_id_at != 0 ? sample->readings[sample->reading_id_at] : id, n_rows);
  guint debtor = thread + 1; /* so that EMBER_NONE has a row too */

  if (row == n_rows)
    g_array_set_size (meter->last_readings, (n_rows + 1) * (n + 1));
  if ((debtor + 1) * n > meter->owed->len)
    g_array_set_size (meter->owed, (debtor + 1) * n);

  guint64 *owed = &g_array_index (meter->owed, guint64, (gsize) debtor * n);
  guint64 *n_losses = &g_array_index (meter->last_readings, guint64, (gsize) row * (n + 1));
  guint64 *last = n_losses + 1;
  /* A count that falls is that of a new thread with an old tid. */
  gboolean has_restarted = sample->readings[0] < last[0];

  for (guint i = 0; i < MIN (n, sample->n_readings); i++) {
    guint64 value = sample->readings[(gsize) i * sample->reading_stride];

    if (*n_losses == meters->n_losses)
      owed[i] += has_restarted || value < last[i] ? value : value - last[i];
    last[i] = value;
  }
  *n_losses = meters->n_losses;
  return owed;
}

static void
add_readings (EmberMeters *meters, Meter *meter, const EmberPerfRecord *record,
              const EmberSighting *at)
{
  guint64 *owed = take_readings (meters, meter, record, at->thread);

  for (guint i = 0; i < meter->event.n_readings; i++) {
    if (owed[i] > 0)
      append (meters, meter->reading_metrics[i], at,
              &(guint64){ tally (meters, meter->reading_metrics[i], owed[i]) });
    owed[i] = 0;
  }
}

void
ember_meters_hand_over (EmberMeters *meters, const EmberPerfRecord *record, EmberThreadId thread)
{
  if (record->sample.n_readings > 0)
    take_readings (meters, &g_array_index (meters->meters, Meter, record->event - 1), record,
                   thread);
}

void
ember_meters_add (EmberMeters *meters, const EmberPerfRecord *record, const EmberSighting *sighting)
{
  Meter *meter = &g_array_index (meters->meters, Meter, record->event);
  guint64 period = record->sample.period != 0 ? record->sample.period : meter->event.period;
  guint64 weights[2] = { tally (meters, meter->time_metric, sighting->run_ns),
                         tally (meters, meter->metric, period) };

  if (meter->time_metric != EMBER_NONE)
    append (meters, meter->time_metric, sighting, weights);
  else
    append (meters, meter->metric, sighting, &weights[1]);
  if (meter->event.n_readings > 0 && record->sample.n_readings > 0)
    add_readings (meters, meter, record, sighting);
}

void
ember_meters_lose (EmberMeters *meters)
{
  meters->n_losses++;
}

static void
scale (EmberMeters *meters, EmberMetricId id, double factor)
{
  if (id == EMBER_NONE)
    return;

  const EmberMetric *metric = &meters->profile->metrics[id];
  EmberSeries *series = &meters->profile->series[metric->series];
  Tally *known = &g_array_index (meters->tallies, Tally, id);

  for (gsize row = series->len - MIN (known->n_unscaled, series->len); row < series->len; row++) {
    guint64 *weight = &series->weights[metric->column][row];
    guint64 more = (guint64) ((double) *weight * (factor - 1) + 0.5);

    *weight += more;
    known->weight += more;
  }
  known->n_unscaled = 0;
}

void
ember_meters_scale (EmberMeters *meters, guint32 event, double factor)
{
  const Meter *meter = &g_array_index (meters->meters, Meter, event);

  scale (meters, meter->metric, factor);
  for (guint i = 0; i < meter->event.n_readings; i++)
    scale (meters, meter->reading_metrics[i], factor);
}

guint64
ember_meters_get_weight (const EmberMeters *meters, EmberMetricId metric)
{
  return metric < meters->tallies->len ? g_array_index (meters->tallies, Tally, metric).weight : 0;
}
