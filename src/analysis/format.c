#include "analysis/format.h"

#include <glib/gi18n.h>
#include <math.h>

EmberFigure
ember_figure (const char *format, ...)
{
  EmberFigure result;
  const char *end;
  va_list args;

  va_start (args, format);
  g_vsnprintf (result.text, sizeof result.text, format, args);
  va_end (args);
  /* A long translation may have been cut inside a character. */
  g_utf8_validate (result.text, -1, &end);
  result.text[end - result.text] = '\0';
  return result;
}

EmberFigure
ember_format_scaled (double value, const char *const *units, guint n_units)
{
  guint unit = 0;

  for (; fabs (value) >= 999.5 && unit + 1 < n_units; unit++)
    value /= 1000;

  int decimals = unit == 0 || fabs (value) >= 99.95 ? 0 : fabs (value) >= 9.995 ? 1 : 2;
  return ember_figure ("%'.*f %s", decimals, value, units[unit]);
}

static EmberFigure
format_nanoseconds (double value)
{
  const char *const units[] = { C_ ("unit", "ns"), C_ ("unit", "µs"), C_ ("unit", "ms"),
                                C_ ("unit", "s") };

  return value == 0 ? ember_figure ("0 %s", units[3])
                    : ember_format_scaled (value, units, G_N_ELEMENTS (units));
}

EmberFigure
ember_format_bytes (double value)
{
  const char *const units[] = { C_ ("unit", "B"),  C_ ("unit", "kB"), C_ ("unit", "MB"),
                                C_ ("unit", "GB"), C_ ("unit", "TB"), C_ ("unit", "PB") };

  return ember_format_scaled (value, units, G_N_ELEMENTS (units));
}

/* Nobody reads a count of cycles digit by digit. */
static EmberFigure
format_events (guint64 count)
{
  const char *const units[] = { "",
                                "",
                                C_ ("million", "M"),
                                C_ ("thousand million", "G"),
                                C_ ("million million", "T"),
                                C_ ("thousand million million", "P") };

  return count < 1000000 ? ember_format_count (count)
                         : ember_format_scaled ((double) count, units, G_N_ELEMENTS (units));
}

EmberFigure
ember_format_weight (guint64 weight, EmberUnit unit)
{
  switch (unit) {
  case EMBER_UNIT_NANOSECONDS:
    return format_nanoseconds ((double) weight);
  case EMBER_UNIT_BYTES:
    return ember_format_bytes ((double) weight);
  default:
    return format_events (weight);
  }
}

EmberFigure
ember_format_duration (gint64 duration_ns)
{
  return format_nanoseconds ((double) duration_ns);
}

EmberFigure
ember_format_count (guint64 count)
{
  return ember_figure ("%'" G_GUINT64_FORMAT, count);
}

EmberFigure
ember_format_share (guint64 part, guint64 whole)
{
  double tenths = whole == 0 ? 0 : round (1000 * (double) part / (double) whole);
  const char *sign = "";

  if (tenths == 0 && part > 0 && whole > 0) {
    sign = "<";
    tenths = 1;
  } else if (tenths == 1000 && part < whole) {
    sign = ">";
    tenths = 999;
  }
  /* Translators: a percentage, like "27.0%"; the first value is empty, "<" or ">". */
  return ember_figure (_ ("%s%.1f%%"), sign, tenths / 10);
}

EmberFigure
ember_format_time (gint64 time_ns, gint64 step_ns)
{
  int decimals = 0;

  for (gint64 resolution_ns = 1000000000; resolution_ns > MAX (step_ns, 1); resolution_ns /= 10)
    decimals++;
  return ember_figure ("%'.*f %s", decimals, (double) time_ns / 1e9, C_ ("unit", "s"));
}
