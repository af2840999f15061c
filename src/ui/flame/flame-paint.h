/* How the frames of a flame graph look. */
#pragma once

#include "analysis/layout/flame-layout.h"
#include "analysis/search.h"
#include "ui/drawing/paint.h"

#define EMBER_FLAME_MARGIN 8
#define EMBER_FLAME_RADIUS 3

typedef struct {
  GtkWidget *widget;
  const EmberCallTree *tree;
  const EmberFlameLayout *layout;
  const EmberSearch *search; /* or NULL */
  EmberFunctionId selected;
  int root_y; /* the top of row 0 */
  int pitch;  /* from one row to the next: negative where they go up */
} EmberFlameScene;

/* On whole device pixels, and without the gaps between frames. */
EmberRect ember_flame_scene_get_rect (const EmberFlameScene *scene, const EmberFlameBox *box);
/* EMBER_NONE beside the rows. */
guint32 ember_flame_scene_get_row (const EmberFlameScene *scene, double y);

void ember_flame_scene_paint (const EmberFlameScene *scene, GtkSnapshot *snapshot);
