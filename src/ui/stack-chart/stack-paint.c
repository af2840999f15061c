#include "ui/stack-chart/stack-paint.h"

#include <math.h>

#include "ui/drawing/states.h"
#include "ui/flame/flame-paint.h"
#include "ui/model/palette.h"

#define N_KEPT_FILLS 8192
/* So that a column with any sample in it can be seen. */
#define LEAST_COVER 0.35F
#define CALM_REACH 12
#define STATES_HEIGHT 3

typedef struct {
  guint32 key; /* 0 in a free slot */
  gboolean marked;
  GdkRGBA fill;
} KeptFill;

typedef struct {
  const EmberStackScene *scene;
  const EmberStackLayout *layout;
  GtkSnapshot *snapshot;
  guint32 first_row; /* of those in view */
  guint32 n_rows;
  EmberRect area;
} Painter;

static EmberRect
get_columns (const EmberStackScene *scene, guint32 row, double left, double right)
{
  double width = right - left;

  return (EmberRect){ EMBER_FLAME_MARGIN + left, scene->top + (double) row * scene->pitch,
                      width > 3 ? width - 1 : width, scene->pitch - 1 };
}

EmberRect
ember_stack_scene_get_rect (const EmberStackScene *scene, const EmberCall *call)
{
  double per_ns = scene->n_columns / (double) (scene->to_ns - scene->from_ns);
  double left = round ((double) (call->start_ns - scene->from_ns) * per_ns);
  double right = MAX (round ((double) (call->end_ns - scene->from_ns) * per_ns), left + 1);

  return get_columns (scene, call->row, MAX (left, 0), MIN (right, scene->n_columns));
}

static EmberFrameLook
get_look (const EmberStackScene *scene, EmberNodeId node)
{
  EmberFrameLook look =
      ember_frame_look_of_node (scene->calls->tree, node, scene->selected, scene->search);

  /* That is what all its calls mostly waited for, and this one may not have. */
  look.subject.wait_kind = NULL;
  return look;
}

/* What marks a match that is too narrow or too pale for its fill to do so. */
static GdkRGBA
get_match_ink (void)
{
  return ember_color_mix (ember_palette_get ()->match, ember_palette_get ()->text, 0.3F);
}

/* A grain has no room for an outline, so one that is marked takes the outline's colour. */
static const KeptFill *
get_grain_fill (const EmberStackScene *scene, KeptFill *fills, EmberNodeId node)
{
  const EmberNode *call = &scene->calls->tree->nodes[node];
  guint32 key = 2 * call->subject + call->inlined + 1; /* all that the fill goes by */
  KeptFill *kept = &fills[key % N_KEPT_FILLS];

  if (kept->key != key) {
    EmberFrameLook look = get_look (scene, node);

    *kept = (KeptFill){ key, look.selected || look.matched,
                        look.selected  ? ember_palette_get ()->text
                        : look.matched ? get_match_ink ()
                                       : ember_frame_look_get_fill (&look) };
  }
  return kept;
}

/* Cells hold sums until they are finished. */
static inline void
blend (GdkRGBA *cell, GdkRGBA color, float share)
{
  *cell = (GdkRGBA){ cell->red + color.red * share, cell->green + color.green * share,
                     cell->blue + color.blue * share, cell->alpha + share };
}

static void
finish_cells (GdkRGBA *cells, gsize n)
{
  for (GdkRGBA *cell = cells; cell < cells + n; cell++) {
    float scale = cell->alpha > 0 ? 1 / cell->alpha : 0;

    *cell = (GdkRGBA){ MIN (cell->red * scale, 1), MIN (cell->green * scale, 1),
                       MIN (cell->blue * scale, 1), cell->alpha };
  }
}

static void
paint_grains (const Painter *self)
{
  const EmberStackLayout *layout = self->layout;
  const EmberThreadCalls *calls = self->scene->calls;
  const EmberNode *nodes = calls->tree->nodes;
  g_autofree GdkRGBA *cells = g_new0 (GdkRGBA, (gsize) layout->n_columns * self->n_rows);
  g_autofree KeptFill *fills = g_new0 (KeptFill, N_KEPT_FILLS);
  guint32 first_depth = calls->first_depth + self->first_row;

  for (guint i = 0; i < layout->grains->len; i++) {
    const EmberStackGrain *grain = &g_array_index (layout->grains, EmberStackGrain, i);
    float cover = LEAST_COVER + (1 - LEAST_COVER) * layout->covered[grain->column];
    guint32 least_depth = MAX (first_depth, calls->first_depth + layout->n_boxed[grain->column]);

    for (EmberNodeId node = grain->node; nodes[node].depth >= least_depth;
         node = nodes[node].parent) {
      gsize row = nodes[node].depth - first_depth;

      if (row >= self->n_rows)
        continue;

      const KeptFill *kept = get_grain_fill (self->scene, fills, node);
      blend (&cells[row * layout->n_columns + grain->column], kept->fill,
             kept->marked ? MAX (grain->share, LEAST_COVER) : grain->share * cover);
    }
  }
  finish_cells (cells, (gsize) layout->n_columns * self->n_rows);
  ember_paint_cells (self->snapshot, cells, layout->n_columns, self->n_rows, self->area,
                     gtk_widget_get_scale_factor (self->scene->widget));
}

/* The end of the columns from @first on, which is covered, that only narrow pauses part. */
static guint
find_stretch_end (const EmberStackLayout *layout, guint first)
{
  guint end = first + 1;

  for (guint i = end; i < layout->n_columns && i < end + EMBER_STACK_LEAST_PAUSE - 1; i++)
    if (layout->covered[i] > 0)
      end = i + 1;
  return end;
}

/* Wide pauses are blank. Narrow ones, drawn one by one, would turn a thread that shares its CPU
 * into a bar code: they pale their surroundings instead. */
static void
paint_pauses (const Painter *self)
{
  const EmberStackLayout *layout = self->layout;
  g_autofree GdkRGBA *cells = g_new (GdkRGBA, layout->n_columns);

  for (guint i = 0, first = 0, end = 0; i < layout->n_columns; i++) {
    float sum = 0, whole = 0;

    if (i >= end && layout->covered[i] > 0)
      end = find_stretch_end (layout, first = i);
    for (guint j = MAX (i, first + CALM_REACH) - CALM_REACH; j < MIN (i + CALM_REACH, end); j++) {
      float nearness = (float) (CALM_REACH - (MAX (i, j) - MIN (i, j)));

      sum += nearness * layout->covered[j];
      whole += nearness;
    }
    cells[i] = ember_color_fade (ember_palette_get ()->background,
                                 i < end ? (1 - LEAST_COVER) * MAX (0, 1 - sum / whole) : 1);
  }
  ember_paint_cells (self->snapshot, cells, layout->n_columns, 1, self->area,
                     gtk_widget_get_scale_factor (self->scene->widget));
}

/* Without @text their fills, and with it their marks. */
static void
paint_boxes (const Painter *self, PangoLayout *text)
{
  for (guint i = 0; i < self->layout->boxes->len; i++) {
    const EmberStackBox *box = &g_array_index (self->layout->boxes, EmberStackBox, i);

    if (box->call.row < self->first_row || box->call.row >= self->first_row + self->n_rows)
      continue;

    EmberFrameLook look = get_look (self->scene, box->call.node);
    EmberRect rect = get_columns (self->scene, box->call.row, box->left, box->right);
    if (text == NULL) {
      ember_frame_paint_box (self->snapshot, &look, rect);
      continue;
    }
    if (look.matched)
      ember_paint_outline (self->snapshot, rect, EMBER_FLAME_RADIUS, 1, get_match_ink ());
    ember_frame_paint_marks (self->snapshot, text, &look, rect);
  }
}

/* Between the ruler and the calls, as on the timeline. */
static void
paint_states (const Painter *self)
{
  const EmberStackLayout *layout = self->layout;
  const EmberWaitKinds *kinds = self->scene->calls->tree->wait_kinds;
  g_autofree GdkRGBA *cells = g_new0 (GdkRGBA, layout->n_columns);

  for (guint i = 0; i < layout->grains->len; i++) {
    const EmberStackGrain *grain = &g_array_index (layout->grains, EmberStackGrain, i);

    blend (&cells[grain->column],
           ember_state_get_color (grain->wait == EMBER_NONE
                                      ? EMBER_STATE_RUNNING
                                      : ember_wait_get_state (kinds, grain->wait)),
           grain->share * MAX (layout->covered[grain->column], LEAST_COVER));
  }
  finish_cells (cells, layout->n_columns);
  ember_paint_cells (
      self->snapshot, cells, layout->n_columns, 1,
      (EmberRect){ self->area.x, self->scene->ruler_height, self->area.width, STATES_HEIGHT },
      gtk_widget_get_scale_factor (self->scene->widget));
}

void
ember_stack_scene_paint (const EmberStackScene *scene, GtkSnapshot *snapshot)
{
  int first_row = MAX (0, -scene->top / scene->pitch);
  int end_row = MIN ((gtk_widget_get_height (scene->widget) - scene->top) / scene->pitch + 1,
                     (int) scene->calls->n_rows);

  if (end_row <= first_row)
    return;

  g_autoptr (PangoLayout) text = gtk_widget_create_pango_layout (scene->widget, NULL);
  g_autoptr (EmberStackLayout) layout =
      ember_stack_layout_new (scene->calls, scene->from_ns, scene->to_ns, scene->n_columns);
  Painter painter = {
    .scene = scene,
    .layout = layout,
    .snapshot = snapshot,
    .first_row = (guint32) first_row,
    .n_rows = (guint32) (end_row - first_row),
    .area = { EMBER_FLAME_MARGIN, scene->top + first_row * scene->pitch, scene->n_columns,
              (end_row - first_row) * scene->pitch },
  };

  paint_boxes (&painter, NULL);
  paint_pauses (&painter);
  paint_grains (&painter);
  paint_boxes (&painter, text);
  if (scene->calls->samples[scene->calls->n_samples].n_waits_before > 0)
    paint_states (&painter);
}
