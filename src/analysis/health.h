/* How the profiler itself fared while it recorded. */
#pragma once

#include "analysis/quality.h"

typedef struct {
  gint64 start_ns;
  gint64 end_ns;
} EmberPeriod;

/* EmberPeriods, in order and apart, in which records were lost on some CPU. */
GArray *ember_health_find_losses (const EmberProfile *profile);
/* Likewise, in which the kernel held back samples. */
GArray *ember_health_find_throttling (const EmberProfile *profile);

typedef struct {
  const char *title; /* "Lost samples" */
  char *text;        /* "1,204, at 1.20–1.35 s" */
  gboolean is_trouble;
} EmberHealthLine;

/* An array of EmberHealthLine, translated. What the profile does not say is left out, so an import
 * may have none. The cut stacks are those of @quality. */
GArray *ember_health_describe (const EmberProfile *profile, const EmberQuality *quality);
