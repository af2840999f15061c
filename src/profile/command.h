#pragma once

#include <glib.h>

/* As EMBER_PROPERTY_COMMAND has it: quoted only where a shell needs that. For g_free(). */
char *ember_quote_command (const char *const *argv);
