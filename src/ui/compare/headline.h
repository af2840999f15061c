/* Both totals of a comparison and their difference. */
#pragma once

#include <gtk/gtk.h>

#include "analysis/compare/comparison.h"

GtkWidget *ember_headline_new (const EmberComparison *comparison, const char *name_before,
                               const char *name_after);
