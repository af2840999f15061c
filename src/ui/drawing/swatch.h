/* A small square in the colour of an origin. */
#pragma once

#include <gtk/gtk.h>

#include "profile/profile.h"

#define EMBER_TYPE_SWATCH (ember_swatch_get_type ())
G_DECLARE_FINAL_TYPE (EmberSwatch, ember_swatch, EMBER, SWATCH, GtkWidget)

GtkWidget *ember_swatch_new (EmberOrigin origin);
void ember_swatch_set_origin (EmberSwatch *self, EmberOrigin origin);
