/* The events' counts over a whole recording, in text. */
#pragma once

#include <stdio.h>

#include "profile/profile.h"

/* An empty line and a table; nothing if @profile has no totals. */
void ember_print_totals (const EmberProfile *profile, FILE *out);
