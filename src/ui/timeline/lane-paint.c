#include "ui/timeline/lane-paint.h"

#include <math.h>

#include "analysis/layout/smooth.h"
#include "ui/model/palette.h"
#include "ui/timeline/lane-text.h"

G_STATIC_ASSERT (EMBER_N_COLORS == EMBER_N_PROCESS_COLORS);

#define FILTERED_ALPHA 0.28F
#define LEAST_MARK 0.4 /* of a pixel's height, so that a thread that ran at all can be seen */
#define LEAST_BLOCK 8  /* in pixels: narrower runs of one process keep their corners */
#define CALM_WIDTH 6
#define TICK_WIDTH 3
#define LEVEL_INDENT 8

/* Premultiplied RGBA, rows from the top. */
typedef struct {
  guint8 *pixels;
  guint width;
  guint height;
} Raster;

typedef struct {
  GdkRGBA color;
  double height; /* that a channel has when it fills a bin, as a share of the lane's */
} Ink;

static guint8 *
get_pixel (const Raster *raster, guint x, guint above_floor)
{
  return raster->pixels + 4 * ((gsize) (raster->height - 1 - above_floor) * raster->width + x);
}

static void
add_bar (const Raster *raster, guint x, double bottom, double top, GdkRGBA color)
{
  const float rgba[] = { color.red, color.green, color.blue, 1 };

  for (guint y = (guint) bottom; y < top && y < raster->height; y++) {
    float cover = (float) (MIN (top, y + 1) - MAX (bottom, y)) * color.alpha * 255;
    guint8 *pixel = get_pixel (raster, x, y);

    for (guint i = 0; i < 4; i++) {
      guint sum = pixel[i] + (guint) (rgba[i] * cover + 0.5F);
      pixel[i] = (guint8) MIN (sum, 255);
    }
  }
}

/* How many threads running at once fill a lane. */
static double
get_capacity (const EmberLanePainter *painter, const EmberLane *lane, const EmberBin *bins, guint n)
{
  gint64 most_ns = 0;

  if (lane->kind == EMBER_LANE_ALL_CPUS)
    return painter->activity->profile->n_cpus;
  for (guint i = 0; i < n && lane->kind == EMBER_LANE_GROUP; i++)
    most_ns = MAX (most_ns, ember_bin_get_busy (&bins[i], lane->kind));
  return MAX (1, (double) most_ns * n / (double) (painter->to_ns - painter->from_ns));
}

static GdkRGBA
get_group_color (const EmberActivity *activity, guint32 group)
{
  const EmberGroups *groups = activity->groups;

  return ember_palette_get ()->processes[groups->process_color[groups->groups[group].process]];
}

/* Returns how many channels the lane shows. */
static guint
choose_inks (const EmberLanePainter *painter, const EmberLane *lane, Ink *inks)
{
  const EmberPalette *palette = ember_palette_get ();

  if (ember_lane_is_of_cpus (lane)) {
    for (guint i = 0; i < EMBER_N_COLORS; i++) {
      inks[i] = (Ink){ palette->processes[i], 1 };
      inks[EMBER_N_COLORS + i] = (Ink){ ember_color_fade (inks[i].color, FILTERED_ALPHA), 1 };
    }
    return EMBER_N_CHANNELS;
  }

  gboolean of_thread = ember_lane_get_thread (lane, painter->activity) != EMBER_NONE;
  GdkRGBA running = of_thread ? palette->running : get_group_color (painter->activity, lane->id);
  inks[EMBER_STATE_RUNNING] = (Ink){ running, 1 };
  inks[EMBER_STATE_FILTERED] = (Ink){ ember_color_fade (running, FILTERED_ALPHA), 1 };
  inks[EMBER_STATE_RUNNABLE] = (Ink){ palette->runnable, 0.4 };
  inks[EMBER_STATE_WAITING] = (Ink){ palette->waiting, 0.2 };
  return of_thread ? EMBER_N_STATES : EMBER_STATE_FILTERED + 1;
}

static void
add_columns (const EmberLanePainter *painter, const EmberLane *lane, const EmberBin *bins, guint n,
             const Raster *raster)
{
  Ink inks[EMBER_N_CHANNELS];
  guint n_inks = choose_inks (painter, lane, inks);
  double capacity = get_capacity (painter, lane, bins, n);

  for (guint x = 0; x < raster->width; x++) {
    guint bin = x * n / raster->width;
    gint64 span_ns = ember_bin_get_edge (painter->from_ns, painter->to_ns, bin + 1, n) -
                     ember_bin_get_edge (painter->from_ns, painter->to_ns, bin, n);
    double per_ns = raster->height / capacity / (double) MAX (span_ns, 1);
    double filled = 0;

    for (guint i = 0; i < n_inks; i++) {
      if (bins[bin].time_ns[i] <= 0)
        continue;

      double height = (double) bins[bin].time_ns[i] * per_ns * inks[i].height;
      if (filled == 0 && inks[i].height == 1)
        height = MAX (height, LEAST_MARK * painter->scale);
      add_bar (raster, x, filled, filled + height, inks[i].color);
      filled += height;
    }
  }
}

static void
fade_pixel (guint8 *pixel, double cover)
{
  for (guint i = 0; i < 4; i++)
    pixel[i] = (guint8) (pixel[i] * cover);
}

static void
round_corners (const Raster *raster, guint first, guint end, guint radius)
{
  for (guint i = 0; i < radius; i++) {
    for (guint j = 0; j < radius && j < raster->height; j++) {
      double cover = radius + 0.5 - hypot (radius - i - 0.5, radius - j - 0.5);

      for (guint corner = 0; corner < 4 && cover < 1; corner++)
        fade_pixel (get_pixel (raster, corner & 1 ? first + i : end - 1 - i,
                               corner & 2 ? j : raster->height - 1 - j),
                    MAX (cover, 0));
    }
  }
}

/* The interned name of the process that had most of a column of a CPU's lane, or NULL. */
static const char *
get_holder (const EmberLanePainter *painter, const EmberBin *bin, guint n_bins)
{
  const EmberActivity *activity = painter->activity;

  if (bin->owner == EMBER_NONE)
    return NULL;

  EmberProcessId process = activity->profile->threads[bin->owner].process;
  guint color = activity->groups->process_color[process];
  gint64 held_ns = bin->time_ns[color] + bin->time_ns[EMBER_N_COLORS + color];
  return held_ns >= (painter->to_ns - painter->from_ns) / n_bins / 5
             ? activity->profile->processes[process].name
             : NULL;
}

typedef struct {
  guint first, end;
  EmberThreadId thread;
} Block;

/* The stretches of a CPU's lane that one program holds. Brief interruptions do not end one. */
static GArray *
find_blocks (const EmberLanePainter *painter, const EmberBin *bins, guint n)
{
  GArray *blocks = g_array_new (FALSE, FALSE, sizeof (Block));
  guint patience = 2 * (guint) painter->scale;

  for (guint first = 0, end; first < n; first = end) {
    const char *holder = get_holder (painter, &bins[first], n);

    end = first + 1;
    for (guint x = end; holder != NULL && x < n && x <= end + patience; x++)
      if (get_holder (painter, &bins[x], n) == holder)
        end = x + 1;
    if (end - first >= LEAST_BLOCK * (guint) painter->scale) {
      Block block = { first, end, bins[first].owner };
      g_array_append_val (blocks, block);
    }
  }
  return blocks;
}

static EmberRect
get_columns (const EmberLanePainter *painter, EmberRect rect, guint first, guint end)
{
  return (EmberRect){ rect.x + (double) first / painter->scale, rect.y,
                      (double) (end - first) / painter->scale, rect.height };
}

static void
label_block (const EmberLanePainter *painter, const Block *block, EmberRect rect)
{
  const EmberProfile *profile = painter->activity->profile;
  gboolean passes = ember_query_passes_thread (painter->query, profile, block->thread);
  EmberRect label = get_columns (painter, rect, block->first, block->end);

  label.x += 4;
  label.width -= 6;
  ember_paint_text (painter->snapshot, painter->text,
                    profile->processes[profile->threads[block->thread].process].name, label,
                    label.width < 48 ? EMBER_TEXT_WHOLE : EMBER_TEXT_PLAIN,
                    ember_color_fade (ember_palette_get ()->text, passes ? 0.9F : 0.45F));
}

/* A band along the top, as dark as the selected function's share of the time. */
static void
add_occurrences (const EmberLanePainter *painter, const EmberLane *lane, const Raster *band)
{
  guint n = band->width / TICK_WIDTH / (guint) MAX (painter->scale, 1) + 1;
  g_autofree guint32 *counts = g_new (guint32, n);
  double per_sample =
      (double) painter->occurrences->period_ns * n / (double) (painter->to_ns - painter->from_ns);

  ember_occurrences_count (painter->occurrences, lane->kind, lane->id, painter->from_ns,
                           painter->to_ns, counts, n);
  for (guint x = 0; x < band->width; x++) {
    guint32 count = counts[x * n / band->width];
    float share = (float) MIN (count * per_sample, 1);

    if (count > 0)
      add_bar (band, x, 0, band->height,
               ember_color_fade (ember_palette_get ()->text, 0.3F + 0.55F * share));
  }
}

static Raster
raster_new (const EmberLanePainter *painter, EmberRect rect)
{
  Raster raster = { NULL, (guint) (rect.width * painter->scale),
                    (guint) (rect.height * painter->scale) };

  raster.pixels = g_malloc0_n ((gsize) raster.width * raster.height, 4);
  return raster;
}

static void
paint_lifetime (const EmberLanePainter *painter, const EmberThread *thread, EmberRect rect)
{
  double per_ns = rect.width / (double) (painter->to_ns - painter->from_ns);
  gint64 start_ns = CLAMP (thread->start_ns, painter->from_ns, painter->to_ns);
  gint64 end_ns = CLAMP (thread->end_ns, start_ns, painter->to_ns);

  ember_paint_fill (painter->snapshot,
                    (EmberRect){ rect.x + (double) (start_ns - painter->from_ns) * per_ns,
                                 rect.y + rect.height - 1, (double) (end_ns - start_ns) * per_ns,
                                 1 },
                    0, ember_palette_get ()->waiting);
}

static void
paint_gaps (const EmberLanePainter *painter, const EmberLane *lane, EmberRect rect, guint n)
{
  GdkRGBA color =
      ember_color_fade (ember_palette_get ()->lost, ember_lane_is_of_cpus (lane) ? 1 : 0.4F);
  g_autofree guint8 *lost = g_malloc0 (n + 1);

  ember_gaps_mark (painter->activity->profile, ember_lane_get_cpu (lane, painter->activity),
                   painter->from_ns, painter->to_ns, lost, n);
  for (guint first = 0, end = 0; first < n; first = end + 1) {
    for (end = first; lost[end];)
      end++;
    if (end == first)
      continue;

    EmberRect gap = get_columns (painter, rect, first, end);
    ember_paint_fill (painter->snapshot, gap, 0,
                      ember_color_fade (color, gap.width < 4 ? 0.7F : 0.15F));
    if (gap.width >= 4)
      ember_paint_hatch (painter->snapshot, gap, ember_color_fade (color, 0.7F));
  }
}

void
ember_lane_paint_track (const EmberLanePainter *painter, const EmberLane *lane, EmberRect rect)
{
  const EmberActivity *activity = painter->activity;
  EmberRect band = { rect.x, rect.y, rect.width, 3 };

  if (!ember_lane_has_activity (lane) || rect.width < 1)
    return;

  if (ember_lane_is_of_cpus (lane)) {
    ember_paint_fill (painter->snapshot, rect, 0,
                      ember_color_fade (ember_palette_get ()->text, 0.035F));
  } else {
    /* What a thread did keeps clear of the band, and of the lane above. */
    rect.y += band.height;
    rect.height -= band.height;
  }

  Raster raster = raster_new (painter, rect);
  guint n_bins = ember_activity_suggest_bins (activity, lane->kind, lane->id, raster.width);
  g_autofree EmberBin *bins = g_new (EmberBin, n_bins);
  EmberThreadId thread = ember_lane_get_thread (lane, activity);

  ember_activity_measure (activity, lane->kind, lane->id, painter->from_ns, painter->to_ns, bins,
                          n_bins);
  ember_bins_smooth (bins, n_bins,
                     MAX (1, CALM_WIDTH * (guint) painter->scale * n_bins / raster.width));
  add_columns (painter, lane, bins, n_bins, &raster);

  g_autoptr (GArray) blocks = find_blocks (painter, bins, n_bins);
  for (guint i = 0; i < blocks->len; i++)
    round_corners (&raster, g_array_index (blocks, Block, i).first,
                   g_array_index (blocks, Block, i).end, 3 * (guint) painter->scale);
  if (thread != EMBER_NONE)
    paint_lifetime (painter, &activity->profile->threads[thread], rect);
  ember_paint_pixels (painter->snapshot, raster.pixels, raster.width, raster.height, rect);
  for (guint i = 0; i < blocks->len; i++)
    label_block (painter, &g_array_index (blocks, Block, i), rect);
  paint_gaps (painter, lane, rect, raster.width);

  if (painter->occurrences != NULL) {
    Raster marks = raster_new (painter, band);

    add_occurrences (painter, lane, &marks);
    ember_paint_pixels (painter->snapshot, marks.pixels, marks.width, marks.height, band);
  }
  if (ember_lane_get_standing (lane, activity, painter->query) == EMBER_LANE_EXCLUDED)
    ember_paint_fill (painter->snapshot, rect, 0,
                      ember_color_fade (ember_palette_get ()->background, 1 - FILTERED_ALPHA));
}

static void
paint_arrow (GtkSnapshot *snapshot, double x, double y, gboolean down, GdkRGBA color)
{
  gtk_snapshot_save (snapshot);
  gtk_snapshot_translate (snapshot, &GRAPHENE_POINT_INIT ((float) x, (float) y));
  gtk_snapshot_rotate (snapshot, down ? 45 : -45);
  ember_paint_fill (snapshot, (EmberRect){ -4, 0.5, 6, 1.5 }, 0, color);
  ember_paint_fill (snapshot, (EmberRect){ 0.5, -4, 1.5, 4.5 }, 0, color);
  gtk_snapshot_restore (snapshot);
}

void
ember_lane_paint_heading (const EmberLanePainter *painter, const EmberLane *lane, EmberRect rect)
{
  const EmberPalette *palette = ember_palette_get ();
  const EmberActivity *activity = painter->activity;
  EmberLaneStanding standing = ember_lane_get_standing (lane, activity, painter->query);
  GdkRGBA ink = standing == EMBER_LANE_CHOSEN ? palette->accent : palette->text;
  float strength = standing == EMBER_LANE_EXCLUDED ? 0.45F : 1;
  GdkRGBA dim = ember_color_fade (ink, standing == EMBER_LANE_CHOSEN ? 1 : 0.6F * strength);
  g_autofree char *name = ember_lane_get_name (lane, activity);
  double indent = EMBER_LANE_ARROW_WIDTH + lane->level * LEVEL_INDENT;
  EmberRect room = { rect.x + indent, rect.y, rect.width - indent - 8, rect.height };

  if (standing == EMBER_LANE_CHOSEN)
    ember_paint_fill (painter->snapshot, rect, 0, ember_color_fade (palette->accent, 0.14F));
  if (lane->foldable)
    paint_arrow (painter->snapshot, room.x - 10, rect.y + rect.height / 2, lane->unfolded, dim);
  else if (lane->kind == EMBER_LANE_GROUP) /* the key to the CPUs' colours */
    ember_paint_fill (painter->snapshot,
                      (EmberRect){ room.x - 14, rect.y + floor (rect.height / 2) - 3, 8, 8 }, 2,
                      ember_color_fade (get_group_color (activity, lane->id), strength));

  room.width -=
      6 + ember_paint_text (
              painter->snapshot, painter->text,
              ember_lane_get_figure (lane, activity, painter->from_ns, painter->to_ns).text, room,
              EMBER_TEXT_RIGHT, dim);
  double used =
      5 + ember_paint_text (painter->snapshot, painter->text, name, room,
                            lane->kind == EMBER_LANE_GROUP ? EMBER_TEXT_BOLD : EMBER_TEXT_PLAIN,
                            ember_lane_has_activity (lane) ? ember_color_fade (ink, 0.9F * strength)
                                                           : dim);
  room.x += used;
  room.width -= used;
  ember_paint_text (painter->snapshot, painter->text, ember_lane_get_detail (lane, activity).text,
                    room, EMBER_TEXT_WHOLE, dim);
}
