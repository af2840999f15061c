#include "analysis/totals.h"

#include <glib/gi18n.h>
#include <math.h>

static void
line_clear (gpointer data)
{
  EmberTotalLine *line = data;

  g_free (line->title);
  g_free (line->note);
}

static EmberTotalLine
describe_total (const EmberTotal *total)
{
  EmberTotalLine line = { .title = g_strdup (total->name) };
  gboolean is_time =
      g_str_has_prefix (total->name, "cpu-clock") || g_str_has_prefix (total->name, "task-clock");
  guint64 value;

  if (!ember_total_get_value (total, &value)) {
    line.value = ember_figure ("–");
    line.note = g_strdup (_ ("never counted"));
    return line;
  }

  line.value = ember_format_weight (value, is_time ? EMBER_UNIT_NANOSECONDS : EMBER_UNIT_COUNT);
  if (total->running_ns < total->enabled_ns)
    line.note = g_strdup_printf (_ ("scaled: counted %s of the time"),
                                 ember_format_share (total->running_ns, total->enabled_ns).text);
  return line;
}

double
ember_total_ratio_compute (const EmberProfile *profile, const EmberRatio *ratio)
{
  /* No count is a matter of chance, as samples are. */
  EmberSum numerator = { .n_samples = G_MAXUINT64 };
  EmberSum denominator = { .n_samples = G_MAXUINT64 };

  if (!ember_total_get_value (&profile->totals[ratio->numerator], &numerator.weight) ||
      !ember_total_get_value (&profile->totals[ratio->denominator], &denominator.weight))
    return NAN;
  return ember_ratio_compute (ratio, numerator, denominator);
}

GArray *
ember_describe_totals (const EmberProfile *profile)
{
  GArray *lines = g_array_new (FALSE, FALSE, sizeof (EmberTotalLine));
  g_autoptr (GArray) ratios = ember_find_total_ratios (profile);

  g_array_set_clear_func (lines, line_clear);
  for (guint32 i = 0; i < profile->n_totals; i++) {
    EmberTotalLine line = describe_total (&profile->totals[i]);
    g_array_append_val (lines, line);
  }
  for (guint i = 0; i < ratios->len; i++) {
    const EmberRatio *ratio = &g_array_index (ratios, EmberRatio, i);
    double value = ember_total_ratio_compute (profile, ratio);

    if (isnan (value))
      continue;

    EmberTotalLine line = { g_strdup (ratio->title), ember_ratio_format (ratio, value), NULL };
    g_array_append_val (lines, line);
  }
  return lines;
}
