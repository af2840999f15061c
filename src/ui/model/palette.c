#include "ui/model/palette.h"

#include <adwaita.h>

#include "analysis/colors.h"

#define RGB(hex)                                                                      \
  {                                                                                   \
    ((hex) >> 16) / 255.0F, (((hex) >> 8) & 0xff) / 255.0F, ((hex) &0xff) / 255.0F, 1 \
  }

static const EmberPalette light = {
  EMBER_LIGHT_FLAME_COLORS (RGB),
  .accent = RGB (0x1c71d8),
  .processes = { RGB (0xffa94f), RGB (0x7db1ef), RGB (0x62dc90), RGB (0xdc8add), RGB (0xf5d94e),
                 RGB (0x6fd3dc), RGB (0xf88b83), RGB (0xcdab8f), RGB (0xc0bfbc) },
  .heat = { RGB (0xfff3d6), RGB (0xffd08a), RGB (0xffa04f), RGB (0xea6a2a), RGB (0xb5301f) },
  .running = RGB (0x26a269),
  .runnable = RGB (0xf5b211),
  .waiting = RGB (0xd5d4d1),
  .lock = RGB (0xe0474c),
  .disk = RGB (0x9141ac),
  .poll = RGB (0x8ab8ee),
  .others = RGB (0xd6bfa3),
  .sleep = RGB (0x8d8b96),
  .events = RGB (0xe66100),
  .memory = RGB (0x1a9ba8),
  .counter = RGB (0x3584e4),
  .lost = RGB (0xe01b24),
  .more = RGB (0xf67e6f),
  .less = RGB (0x62a0ea),
};

static const EmberPalette dark = {
  EMBER_DARK_FLAME_COLORS (RGB),
  .accent = RGB (0x78aeed),
  .processes = { RGB (0xb5621a), RGB (0x2f68b0), RGB (0x238053), RGB (0x8d459c), RGB (0x8c7712),
                 RGB (0x1b7a85), RGB (0xb0413c), RGB (0x80603f), RGB (0x5e5c64) },
  .heat = { RGB (0x33242a), RGB (0x6e2c2c), RGB (0xad4a22), RGB (0xe27d24), RGB (0xffc266) },
  .running = RGB (0x2eb872),
  .runnable = RGB (0xe5a50a),
  .waiting = RGB (0x48474c),
  .lock = RGB (0xf66151),
  .disk = RGB (0xc77fd8),
  .poll = RGB (0x3f6ea8),
  .others = RGB (0x77624a),
  .sleep = RGB (0x8b8a93),
  .events = RGB (0xffa348),
  .memory = RGB (0x4fc3cf),
  .counter = RGB (0x62a0ea),
  .lost = RGB (0xff7b63),
  .more = RGB (0xc0372f),
  .less = RGB (0x2468c0),
};

const EmberPalette *
ember_palette_get (void)
{
  return adw_style_manager_get_dark (adw_style_manager_get_default ()) ? &dark : &light;
}

void
ember_palette_watch (GtkWidget *widget)
{
  g_signal_connect_object (adw_style_manager_get_default (), "notify::dark",
                           G_CALLBACK (gtk_widget_queue_draw), widget, G_CONNECT_SWAPPED);
}

GdkRGBA
ember_color_fade (GdkRGBA color, float alpha)
{
  color.alpha *= alpha;
  return color;
}

GdkRGBA
ember_color_mix (GdkRGBA from, GdkRGBA to, float share)
{
  return (GdkRGBA){ from.red + (to.red - from.red) * share,
                    from.green + (to.green - from.green) * share,
                    from.blue + (to.blue - from.blue) * share,
                    from.alpha + (to.alpha - from.alpha) * share };
}
