#include "ui/drawing/raster.h"

#include <math.h>
#include <string.h>

EmberRaster
ember_raster_start (EmberRect rect, int scale)
{
  EmberRaster raster = { NULL, (guint) (rect.width * scale), (guint) (rect.height * scale), rect };

  raster.pixels = g_malloc0_n ((gsize) raster.width * raster.height, 4);
  return raster;
}

void
ember_raster_finish (EmberRaster *raster, GtkSnapshot *snapshot)
{
  guint8 *end = raster->pixels + (gsize) 4 * raster->width * raster->height;

  for (guint8 *pixel = raster->pixels; pixel < end; pixel += 4) {
    guint gain = pixel[3] > 0 && pixel[3] < 255 ? (255U << 16) / pixel[3] : 0;

    for (guint i = 0; gain > 0 && i < 3; i++)
      pixel[i] = (guint8) MIN ((pixel[i] * gain + 0x8000) >> 16, 255);
  }
  ember_paint_pixels (snapshot, g_steal_pointer (&raster->pixels), raster->width, raster->height,
                      raster->rect);
}

static guint8 *
get_pixel (const EmberRaster *raster, guint x, guint above_floor)
{
  return raster->pixels + 4 * ((gsize) (raster->height - 1 - above_floor) * raster->width + x);
}

static inline guint32
shade (GdkRGBA color, double cover)
{
  float alpha = (float) cover * color.alpha * 255;
  const guint8 bytes[] = { (guint8) (color.red * alpha + 0.5F),
                           (guint8) (color.green * alpha + 0.5F),
                           (guint8) (color.blue * alpha + 0.5F), (guint8) (alpha + 0.5F) };
  guint32 ink;

  memcpy (&ink, bytes, sizeof ink);
  return ink;
}

/* All four bytes at once, each stopping at 255. */
static inline void
add_ink (guint8 *pixel, guint32 ink)
{
  const guint32 tops = 0x80808080;
  guint32 before;

  memcpy (&before, pixel, sizeof before);

  guint32 low = (before & ~tops) + (ink & ~tops);
  guint32 carries = ((before & ink) | ((before | ink) & low)) & tops;
  guint32 sum = (low ^ ((before ^ ink) & tops)) | (carries >> 7) * 255;
  memcpy (pixel, &sum, sizeof sum);
}

void
ember_raster_add_bar (const EmberRaster *raster, guint x, double bottom, double top, GdkRGBA color)
{
  bottom = CLAMP (bottom, 0, raster->height);
  top = MIN (top, raster->height);
  if (!(bottom < top))
    return;

  guint first = (guint) bottom, last = (guint) top;
  guint32 whole = last > first + 1 ? shade (color, 1) : 0;

  add_ink (get_pixel (raster, x, first), shade (color, MIN (top, first + 1) - bottom));
  for (guint y = first + 1; y < last; y++)
    add_ink (get_pixel (raster, x, y), whole);
  if (last > first && top > last)
    add_ink (get_pixel (raster, x, last), shade (color, top - last));
}

static void
fade_pixel (guint8 *pixel, double cover)
{
  for (guint i = 0; i < 4; i++)
    pixel[i] = (guint8) (pixel[i] * cover);
}

void
ember_raster_clear_column (const EmberRaster *raster, guint x)
{
  for (guint y = 0; y < raster->height; y++)
    fade_pixel (get_pixel (raster, x, y), 0);
}

void
ember_raster_round_corners (const EmberRaster *raster, guint first, guint end, guint radius)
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

EmberRect
ember_raster_get_columns (const EmberRaster *raster, guint first, guint end)
{
  double per_column = raster->rect.width / raster->width;

  return (EmberRect){ raster->rect.x + first * per_column, raster->rect.y,
                      (end - first) * per_column, raster->rect.height };
}
