/* The timeline of a capture. It scrolls itself. */
#pragma once

#include <adwaita.h>

#include "ui/model/view-state.h"

#define EMBER_TYPE_TIMELINE (ember_timeline_get_type ())
G_DECLARE_FINAL_TYPE (EmberTimeline, ember_timeline, EMBER, TIMELINE, AdwBin)

GtkWidget *ember_timeline_new (EmberViewState *state);
