/* What is remembered from one run to the next. The keys are in data/. */
#pragma once

#include <gio/gio.h>

#define EMBER_SETTING_RECENT "recent-captures"

/* Lives as long as the process. */
GSettings *ember_settings_get (void);

/* Puts the absolute @path first among the recent captures, unless file history is turned off. */
void ember_settings_add_recent (const char *path);
