/* The calls of one thread in order of time, under a choice of thread. It scrolls itself. */
#pragma once

#include <adwaita.h>

#include "ui/model/view-state.h"

#define EMBER_TYPE_STACK_CHART (ember_stack_chart_get_type ())
G_DECLARE_FINAL_TYPE (EmberStackChart, ember_stack_chart, EMBER, STACK_CHART, AdwBin)

/* For a profile without times, a notice that says so. */
GtkWidget *ember_stack_chart_new (EmberViewState *state);
