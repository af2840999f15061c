/* One line with a chip for each filter and transform, which a click removes. Where they do not all
 * fit, it shows the last ones and a menu of them all. */
#pragma once

#include <gtk/gtk.h>

#include "ui/model/view-state.h"

#define EMBER_TYPE_CHIP_STRIP (ember_chip_strip_get_type ())
G_DECLARE_FINAL_TYPE (EmberChipStrip, ember_chip_strip, EMBER, CHIP_STRIP, GtkWidget)

EmberChipStrip *ember_chip_strip_new (EmberViewState *state);
/* Shows the state's query. Returns whether the number of chips changed. */
gboolean ember_chip_strip_update (EmberChipStrip *self);
