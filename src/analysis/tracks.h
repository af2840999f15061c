/* The tracks of a profile as people read them. */
#pragma once

#include "analysis/format.h"

/* "Resident memory of make (412)", "CPU 3 frequency". Translated; plain text, which may hold names
 * from the profile. */
char *ember_track_dup_title (const EmberProfile *profile, EmberTrackId id);

/* The same without the process, CPU or device: "Resident memory", "CPU frequency". */
const char *ember_track_kind_get_title (EmberTrackKind kind);

/* "2.40 GHz", "12.5 MB/s", "54.0 °C"; a dash for NaN. */
char *ember_format_track_value (EmberTrackUnit unit, double value);
/* The same, allocating nothing. */
EmberFigure ember_track_figure (EmberTrackUnit unit, double value);

/* The value that holds at @time_ns in a frozen profile, or NaN. */
double ember_track_get_value (const EmberProfile *profile, EmberTrackId id, gint64 time_ns);

/* The highest value, or NaN if there is none. @time_ns gets when it was first reached, and may be
 * NULL. */
double ember_track_get_peak (const EmberProfile *profile, EmberTrackId id, gint64 *time_ns);
