/* Where a ruler's ticks go. */
#pragma once

#include <glib.h>

/* The least of 1, 2, 5, 10, 20… that is at least @least. */
static inline gint64
ember_ticks_get_step (double least)
{
  for (gint64 power = 1;; power *= 10) {
    if ((double) power >= least || power > G_MAXINT64 / 100)
      return power;
    if ((double) (2 * power) >= least)
      return 2 * power;
    if ((double) (5 * power) >= least)
      return 5 * power;
  }
}
