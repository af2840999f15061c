/* The last lines that a recorded command wrote. It follows them unless it is scrolled up. */
#pragma once

#include <adwaita.h>

#define EMBER_TYPE_OUTPUT_VIEW (ember_output_view_get_type ())
G_DECLARE_FINAL_TYPE (EmberOutputView, ember_output_view, EMBER, OUTPUT_VIEW, AdwBin)

/* @text is as ember_output_pipe_take() gives it. */
void ember_output_view_append (EmberOutputView *self, const char *text);
