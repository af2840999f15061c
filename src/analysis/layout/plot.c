#include "analysis/layout/plot.h"

#include <glib/gi18n.h>
#include <math.h>

#include "analysis/layout/bins.h"
#include "analysis/tracks.h"

#define LEVEL_BITS 4
#define NO_EXTENT ((EmberExtent){ NAN, NAN })

EmberPlot *
ember_plot_new (const EmberPlot *plan)
{
  EmberPlot *self = g_memdup2 (plan, sizeof *plan);

  if (self->len == 0) {
    self->own_times = g_array_new (FALSE, FALSE, sizeof (gint64));
    self->own_values = g_array_new (FALSE, FALSE, sizeof (double));
  }
  return self;
}

void
ember_plot_add_point (EmberPlot *plot, gint64 time_ns, double value)
{
  if (plot->len > 0 && plot->time_ns[plot->len - 1] == time_ns) {
    g_array_index (plot->own_values, double, plot->len - 1) = value;
    return;
  }
  g_array_append_val (plot->own_times, time_ns);
  g_array_append_val (plot->own_values, value);
  plot->time_ns = (const gint64 *) (gpointer) plot->own_times->data;
  plot->value = (const double *) (gpointer) plot->own_values->data;
  plot->len++;
}

/* Of the block of 16 to the power of @level points. */
static EmberExtent
get_block (const EmberPlot *self, guint level, gsize index)
{
  if (level > 0)
    return self->levels[level][index];
  return isfinite (self->value[index]) ? (EmberExtent){ self->value[index], self->value[index] }
                                       : NO_EXTENT;
}

static EmberExtent
join (EmberExtent a, EmberExtent b)
{
  return (EmberExtent){ fmin (a.least, b.least), fmax (a.most, b.most) };
}

static EmberExtent
measure_points (const EmberPlot *self, gsize first, gsize end)
{
  EmberExtent extent = NO_EXTENT;

  for (guint level = 0; first < end; level++, first >>= LEVEL_BITS, end >>= LEVEL_BITS) {
    gboolean is_top = level + 1 == EMBER_N_PLOT_LEVELS;

    while (first < end && (is_top || first % (1 << LEVEL_BITS) != 0))
      extent = join (extent, get_block (self, level, first++));
    while (first < end && end % (1 << LEVEL_BITS) != 0)
      extent = join (extent, get_block (self, level, --end));
  }
  return extent;
}

void
ember_plot_index (EmberPlot *plot)
{
  for (guint level = 1; level < EMBER_N_PLOT_LEVELS; level++) {
    gsize n = plot->len >> (LEVEL_BITS * level);

    plot->levels[level] = g_new0 (EmberExtent, n);
    for (gsize i = 0; i < n << LEVEL_BITS; i++) {
      EmberExtent *block = &plot->levels[level][i >> LEVEL_BITS];

      *block =
          join (i % (1 << LEVEL_BITS) == 0 ? NO_EXTENT : *block, get_block (plot, level - 1, i));
    }
  }
  plot->extent = measure_points (plot, 0, plot->len);
}

void
ember_plot_free (EmberPlot *plot)
{
  if (plot == NULL)
    return;
  for (guint level = 0; level < EMBER_N_PLOT_LEVELS; level++)
    g_free (plot->levels[level]);
  g_clear_pointer (&plot->own_times, g_array_unref);
  g_clear_pointer (&plot->own_values, g_array_unref);
  g_free (plot->title);
  g_free (plot->short_title);
  g_free (plot->note);
  g_free (plot);
}

EmberPlot *
ember_plot_new_for_track (const EmberProfile *profile, EmberTrackId id)
{
  const EmberTrack *track = &profile->tracks[id];
  EmberPlot plan = { .unit = ember_track_kind_get_unit (track->kind), .len = track->n_points };

  if (plan.len > 0) {
    plan.time_ns = profile->points.time_ns + track->first_point;
    plan.value = profile->points.value + track->first_point;
  }

  EmberPlot *self = ember_plot_new (&plan);
  ember_plot_index (self);
  return self;
}

void
ember_plot_measure (const EmberPlot *plot, gint64 from_ns, gint64 to_ns, EmberExtent *extents,
                    guint n_bins)
{
  gsize end = 0;

  for (guint i = 0; i < n_bins; i++) {
    gint64 start_ns = ember_bin_get_edge (from_ns, to_ns, i, n_bins);
    gint64 last_ns = MAX (ember_bin_get_edge (from_ns, to_ns, i + 1, n_bins) - 1, start_ns);
    gsize after_start = ember_times_find_after (plot->time_ns, 1, end, plot->len, start_ns);

    end = ember_times_find_after (plot->time_ns, 1, after_start, plot->len, last_ns);
    extents[i] = measure_points (plot, MAX (after_start, 1) - 1, end);
  }
}

EmberFigure
ember_plot_format (const EmberPlot *plot, double value)
{
  if (plot->is_ratio)
    return ember_ratio_format (&(EmberRatio){ .style = plot->ratio_style }, value);
  return plot->is_rate && isfinite (value)
             ? ember_format_rate (value, plot->unit == EMBER_TRACK_UNIT_BYTES ? EMBER_UNIT_BYTES
                                                                              : EMBER_UNIT_COUNT)
             : ember_track_figure (plot->unit, value);
}

EmberFigure
ember_format_rate (double per_second, EmberUnit unit)
{
  static const char *const prefixes[] = { "", " k", " M", " G", " T" };
  guint prefix = 0;

  if (unit == EMBER_UNIT_BYTES)
    return ember_track_figure (EMBER_TRACK_UNIT_BYTES_PER_SECOND, per_second);
  for (; per_second >= 999.5 && prefix + 1 < G_N_ELEMENTS (prefixes); prefix++)
    per_second /= 1000;
  /* Translators: events per second, like "12.5 M/s". */
  return ember_figure (_ ("%.3g%s/s"), per_second, prefixes[prefix]);
}
