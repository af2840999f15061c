/* The functions of a running kernel and its modules. Private to this module. */
#pragma once

#include "symbols/sink.h"

typedef struct _EmberKallsyms EmberKallsyms;

/* Reads text in the form of /proc/kallsyms. NULL if it has no addresses, as when they are hidden
 * from this user. */
EmberKallsyms *ember_kallsyms_read (int fd);
void ember_kallsyms_free (EmberKallsyms *kallsyms);

/* The function at @address, or EMBER_NONE. */
EmberFunctionId ember_kallsyms_find (const EmberKallsyms *kallsyms, guint64 address,
                                     const EmberSink *sink);
