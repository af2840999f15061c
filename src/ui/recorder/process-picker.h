/* The running processes, searchable and busiest first. It refreshes itself while it is shown. */
#pragma once

#include <gtk/gtk.h>

#define EMBER_TYPE_PROCESS_PICKER (ember_process_picker_get_type ())
G_DECLARE_FINAL_TYPE (EmberProcessPicker, ember_process_picker, EMBER, PROCESS_PICKER, GtkBox)

/* The chosen pid, or 0. @name gets its name, which lasts until the main loop runs again. */
gint32 ember_process_picker_get_chosen (EmberProcessPicker *self, const char **name);
