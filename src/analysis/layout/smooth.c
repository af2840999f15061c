#include "analysis/layout/smooth.h"

/* An edge travels its height once, and a lone slice twice. */
static gboolean
is_restless (const EmberBin *bins, guint first, guint end, guint32 channels)
{
  double travel = 0, height = 0;

  for (; channels != 0; channels &= channels - 1) {
    int channel = __builtin_ctz (channels);
    gint64 least = bins[first].time_ns[channel], most = least;

    for (guint i = first + 1; i < end; i++) {
      gint64 time_ns = bins[i].time_ns[channel];

      travel += (double) ABS (time_ns - bins[i - 1].time_ns[channel]);
      least = MIN (least, time_ns);
      most = MAX (most, time_ns);
    }
    height += (double) (most - least);
  }
  return travel > 2.5 * height;
}

static void
spread (EmberBin *bins, guint n)
{
  gint64 sums_ns[EMBER_N_CHANNELS] = { 0 };
  guint main_channel = 0, main_bin = 0;

  for (guint channel = 0; channel < EMBER_N_CHANNELS; channel++) {
    for (guint i = 0; i < n; i++)
      sums_ns[channel] += bins[i].time_ns[channel];
    if (sums_ns[channel] > sums_ns[main_channel])
      main_channel = channel;
  }
  for (guint i = 1; i < n; i++)
    if (bins[i].time_ns[main_channel] > bins[main_bin].time_ns[main_channel])
      main_bin = i;

  EmberThreadId owner = bins[main_bin].owner;
  for (guint i = 0; i < n; i++)
    bins[i].owner = owner;
  for (guint channel = 0; channel < EMBER_N_CHANNELS; channel++)
    for (guint i = 0; i < n && sums_ns[channel] != 0; i++)
      bins[i].time_ns[channel] = sums_ns[channel] / n + (i < sums_ns[channel] % n);
}

void
ember_bins_smooth (EmberBin *bins, guint n_bins, guint cell)
{
  guint n_cells = (n_bins + cell - 1) / cell;
  g_autofree guint8 *restless = g_malloc0 (n_cells + 1);
  EmberBin any = { 0 };
  guint32 channels = 0;

  for (guint i = 0; i < n_bins; i++)
    for (guint channel = 0; channel < EMBER_N_CHANNELS; channel++)
      any.time_ns[channel] |= bins[i].time_ns[channel];
  for (guint channel = 0; channel < EMBER_N_CHANNELS; channel++)
    channels |= (guint32) (any.time_ns[channel] != 0) << channel;

  /* Each cell is judged with its surroundings, before any is changed. */
  for (guint i = 0; i < n_cells; i++)
    restless[i] = (guint8) is_restless (bins, i > 0 ? i * cell - cell / 2 : 0,
                                        MIN (n_bins, (i + 1) * cell + cell / 2), channels);
  for (guint i = 0; i < n_cells; i++)
    if (restless[i])
      spread (bins + (gsize) i * cell, MIN (cell, n_bins - i * cell));
}
