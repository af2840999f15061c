/* Lists such as "0-3,8", in which the kernel names CPUs and bits. */
#pragma once

#include <glib.h>

/* Of int, as they are listed; NULL if @text is malformed, or has a number above 65535. */
GArray *ember_ranges_parse (const char *text);
gboolean ember_ranges_contain (const GArray *numbers, int number);
