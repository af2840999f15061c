/* The unsaved recordings that no window has, under a heading; nothing while there are none. A click
 * on one activates "win.open-path". */
#pragma once

#include <adwaita.h>

#define EMBER_TYPE_UNSAVED_LIST (ember_unsaved_list_get_type ())
G_DECLARE_FINAL_TYPE (EmberUnsavedList, ember_unsaved_list, EMBER, UNSAVED_LIST, AdwBin)
