/* Figures as people read them, in the locale: "1.43 s", "975 ms", "412 MB", "9,804", "291 M",
 * "27.0%". */
#pragma once

#include "profile/profile.h"

/* A value, so that drawing a label allocates nothing: ember_format_share (1, 4).text */
typedef struct {
  char text[48];
} EmberFigure;

EmberFigure ember_figure (const char *format, ...) G_GNUC_PRINTF (1, 2);

/* Three significant digits, in the first of @units that suits. Each is 1000 times the last. */
EmberFigure ember_format_scaled (double value, const char *const *units, guint n_units);
EmberFigure ember_format_bytes (double value);

EmberFigure ember_format_weight (guint64 weight, EmberUnit unit);
EmberFigure ember_format_duration (gint64 duration_ns);
EmberFigure ember_format_count (guint64 count);

/* Never rounds a part to "0.0%" or "100.0%" that is not exactly that: "<0.1%", ">99.9%". */
EmberFigure ember_format_share (guint64 part, guint64 whole);

/* A moment in seconds, with the digits needed to tell moments @step_ns apart: "1.40 s". */
EmberFigure ember_format_time (gint64 time_ns, gint64 step_ns);

/* @n for ngettext(), which takes a long. Plural rules look only at a big number's last digits. */
static inline gulong
ember_plural (guint64 n)
{
  return (gulong) (n > 1000000 ? n % 1000000 + 1000000 : n);
}
