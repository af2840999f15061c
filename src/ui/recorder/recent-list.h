/* The recent captures that still exist. A click on one activates "win.open-path". */
#pragma once

#include <adwaita.h>

#define EMBER_TYPE_RECENT_LIST (ember_recent_list_get_type ())
G_DECLARE_FINAL_TYPE (EmberRecentList, ember_recent_list, EMBER, RECENT_LIST, AdwBin)

/* A list row like these, which opens @path. Its child is a grid of two by two. */
GtkWidget *ember_recent_row_new (const char *path, const char *name, gint64 modified_s,
                                 const char *detail, const char *figure);
