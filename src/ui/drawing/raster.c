#include "ui/drawing/raster.h"

#include <math.h>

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
  ember_paint_pixels (snapshot, g_steal_pointer (&raster->pixels), raster->width, raster->height,
                      raster->rect);
}

static guint8 *
get_pixel (const EmberRaster *raster, guint x, guint above_floor)
{
  return raster->pixels + 4 * ((gsize) (raster->height - 1 - above_floor) * raster->width + x);
}

void
ember_raster_add_bar (const EmberRaster *raster, guint x, double bottom, double top, GdkRGBA color)
{
  const float rgba[] = { color.red, color.green, color.blue, 1 };

  bottom = CLAMP (bottom, 0, raster->height);
  for (guint y = (guint) bottom; y < top && y < raster->height && bottom < top; y++) {
    float cover = (float) (MIN (top, y + 1) - MAX (bottom, y)) * color.alpha * 255;
    guint8 *pixel = get_pixel (raster, x, y);

    for (guint i = 0; i < 4; i++) {
      guint sum = pixel[i] + (guint) (rgba[i] * cover + 0.5F);
      pixel[i] = (guint8) MIN (sum, 255);
    }
  }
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
