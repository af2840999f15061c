/* The few shapes and the text that the drawn views are made of. */
#pragma once

#include <gtk/gtk.h>

typedef struct {
  double x, y, width, height;
} EmberRect;

graphene_rect_t ember_rect_to_graphene (EmberRect rect);

void ember_paint_fill (GtkSnapshot *snapshot, EmberRect rect, double radius, GdkRGBA color);
/* Inside @rect. */
void ember_paint_outline (GtkSnapshot *snapshot, EmberRect rect, double radius, float thickness,
                          GdkRGBA color);
/* Diagonal stripes: the sign of something missing. */
void ember_paint_hatch (GtkSnapshot *snapshot, EmberRect rect, GdkRGBA color);

typedef enum {
  EMBER_TEXT_PLAIN = 0,
  EMBER_TEXT_BOLD = 1 << 0,
  EMBER_TEXT_ITALIC = 1 << 1,
  EMBER_TEXT_RIGHT = 1 << 2,
  EMBER_TEXT_WHOLE = 1 << 3,  /* leave it out rather than cut it */
  EMBER_TEXT_SYMBOL = 1 << 4, /* shorten it as the name of a function */
} EmberTextFlags;

/* One line, centred in the height of @rect. Returns the width drawn. @layout is scratch space. */
double ember_paint_text (GtkSnapshot *snapshot, PangoLayout *layout, const char *text,
                         EmberRect rect, EmberTextFlags flags, GdkRGBA color);
double ember_measure_text (PangoLayout *layout, const char *text, EmberTextFlags flags);
