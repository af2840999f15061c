/* The colours of everything that is drawn by hand, in light and dark. */
#pragma once

#include <gtk/gtk.h>

#include "profile/profile.h"

#define EMBER_N_PROCESS_COLORS 9
#define EMBER_N_HEAT_COLORS 5
/* How much is left of the colour of what a filter leaves out. */
#define EMBER_FILTERED_ALPHA 0.28F

typedef struct {
  GdkRGBA background;
  GdkRGBA text; /* on the background, and on every fill below */
  GdkRGBA accent;
  GdkRGBA origins[EMBER_ORIGIN_NONE + 1];    /* by EmberOrigin */
  GdkRGBA match;                             /* of the search */
  GdkRGBA processes[EMBER_N_PROCESS_COLORS]; /* the last is for all that have none of their own */
  GdkRGBA heat[EMBER_N_HEAT_COLORS]; /* from little to much, ever further from the background */
  GdkRGBA running;
  GdkRGBA runnable;
  GdkRGBA waiting;
  GdkRGBA lock;
  GdkRGBA disk;
  GdkRGBA poll;
  GdkRGBA others;
  GdkRGBA sleep;
  GdkRGBA events; /* a metric that is not time */
  GdkRGBA memory;
  GdkRGBA counter; /* any other track */
  GdkRGBA lost;
  GdkRGBA more; /* in a comparison */
  GdkRGBA less;
} EmberPalette;

/* That of the current style. */
const EmberPalette *ember_palette_get (void);

/* Redraws @widget whenever the style changes. */
void ember_palette_watch (GtkWidget *widget);

GdkRGBA ember_color_fade (GdkRGBA color, float alpha);
/* @share of @to, and the rest of @from. */
GdkRGBA ember_color_mix (GdkRGBA from, GdkRGBA to, float share);
