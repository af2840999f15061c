/* The main window: the start page, a recording under way, or one capture. */
#pragma once

#include <adwaita.h>

#define EMBER_TYPE_WINDOW (ember_window_get_type ())
G_DECLARE_FINAL_TYPE (EmberWindow, ember_window, EMBER, WINDOW, AdwApplicationWindow)

EmberWindow *ember_window_new (GtkApplication *application);

/* Shows the capture at @path, after asking about one that is unsaved. "-" is standard input. */
void ember_window_open (EmberWindow *self, const char *path);

/* Stops any recording and closes with no question. An unsaved recording stays on disk. */
void ember_window_abandon (EmberWindow *self);
