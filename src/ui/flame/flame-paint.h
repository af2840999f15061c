/* How the frames of a flame graph look. */
#pragma once

#include "analysis/compare/comparison.h"
#include "analysis/layout/flame-layout.h"
#include "analysis/search.h"
#include "ui/drawing/describe.h"
#include "ui/drawing/paint.h"

#define EMBER_FLAME_MARGIN 8
#define EMBER_FLAME_RADIUS 3

/* How a frame looks, here and in the stack chart. */
typedef struct {
  EmberSubject subject;
  gboolean selected;
  gboolean matched;
  gboolean faded;
} EmberFrameLook;

/* @search may be NULL. */
EmberFrameLook ember_frame_look_of_node (const EmberCallTree *tree, EmberNodeId node,
                                         EmberFunctionId selected, const EmberSearch *search);
GdkRGBA ember_frame_look_get_fill (const EmberFrameLook *look);
void ember_frame_paint_box (GtkSnapshot *snapshot, const EmberFrameLook *look, EmberRect rect);
/* Its name, and the outline of the selection. @text is scratch space. */
void ember_frame_paint_marks (GtkSnapshot *snapshot, PangoLayout *text, const EmberFrameLook *look,
                              EmberRect rect);

typedef struct {
  GtkWidget *widget;
  const EmberCallTree *tree;
  const EmberFlameLayout *layout;
  const EmberComparison *comparison; /* that the tree is of, or NULL */
  const EmberSearch *search;         /* or NULL */
  EmberFunctionId selected;
  int root_y; /* the top of row 0 */
  int pitch;  /* from one row to the next: negative where they go up */
} EmberFlameScene;

/* On whole device pixels, and without the gaps between frames. */
EmberRect ember_flame_scene_get_rect (const EmberFlameScene *scene, const EmberFlameBox *box);
/* EMBER_NONE beside the rows. */
guint32 ember_flame_scene_get_row (const EmberFlameScene *scene, double y);

void ember_flame_scene_paint (const EmberFlameScene *scene, GtkSnapshot *snapshot);

/* The body of a frame of a comparison, whose whole width stands for @weight. */
void ember_flame_paint_change (GtkSnapshot *snapshot, EmberRect rect, EmberChange change,
                               guint64 weight, float fade);
