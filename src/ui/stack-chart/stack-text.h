/* What the stack chart says about a thread's calls. */
#pragma once

#include <gtk/gtk.h>

#include "analysis/layout/thread-calls.h"

/* "1.20 s in 200 samples and 3 waits, from 0.1 s to 1.3 s" */
char *ember_call_describe (const EmberThreadCalls *calls, const EmberCall *call);
/* @sample is the one under the pointer. */
void ember_call_fill_tooltip (const EmberThreadCalls *calls, const EmberCall *call, gsize sample,
                              gboolean too_narrow, GtkTooltip *tooltip);

/* A sentence on what the blanks between the calls mean, or NULL if there are hardly any. */
char *ember_calls_explain_blanks (const EmberThreadCalls *calls);
