/* How the calls of a stack chart look. */
#pragma once

#include "analysis/layout/stack-layout.h"
#include "analysis/search.h"
#include "ui/drawing/paint.h"

typedef struct {
  GtkWidget *widget;
  const EmberThreadCalls *calls;
  const EmberSearch *search; /* or NULL */
  EmberFunctionId selected;
  gint64 from_ns;
  gint64 to_ns;
  guint n_columns; /* a pixel each, after a margin of EMBER_FLAME_MARGIN */
  int top;         /* of row 0 */
  int pitch;
  int ruler_height;
} EmberStackScene;

/* Cut to the view, and at least a pixel wide within it. */
EmberRect ember_stack_scene_get_rect (const EmberStackScene *scene, const EmberCall *call);

void ember_stack_scene_paint (const EmberStackScene *scene, GtkSnapshot *snapshot);
