/* What the recorder had to leave out, across the top of the capture until it is dismissed. */
#pragma once

#include <gtk/gtk.h>

#include "profile/profile.h"

#define EMBER_TYPE_WARNING_BAR (ember_warning_bar_get_type ())
G_DECLARE_FINAL_TYPE (EmberWarningBar, ember_warning_bar, EMBER, WARNING_BAR, GtkBox)

/* Once dismissed, it comes back only for a new warning. */
void ember_warning_bar_show (EmberWarningBar *self, const EmberProfile *profile);
