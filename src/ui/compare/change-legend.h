/* What the colours and widths of a differential flame graph mean. */
#pragma once

#include <gtk/gtk.h>

GtkWidget *ember_change_legend_new (void);
