/* Rules for code that has no call frame information: hand-written assembly, the PLTs of some
 * linkers, start-up files. What the code will do on its way to a return shows where it keeps its
 * return address and its caller's registers. */
#pragma once

#include "unwind/code.h"

/* FALSE, leaving @rule alone, if no path from @address to a return can be followed. @after_call
 * says that @address is a return address. */
gboolean ember_trace_rule (EmberCode *code, guint64 address, gboolean after_call, EmberRule *rule);
