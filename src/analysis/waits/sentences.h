/* Waits in words. All of it is translated plain text, with names made printable and short. */
#pragma once

#include "analysis/waits/wakers.h"

/* For a @row of the profile's waits, with its whole length: "Waited 5.6 ms for a lock in “commit”.
 * Woken by “writer” in “save”." It takes constant time. */
char *ember_describe_wait (const EmberWaitKinds *kinds, gsize row);

/* Likewise, ending "…, which had spent 98.0% of that time asleep in “flush_log”." */
char *ember_describe_waker_row (const EmberProfile *profile, const EmberWakerRow *row);
/* Only its second sentence, or NULL where nothing is known of a waker. */
char *ember_describe_waker (const EmberProfile *profile, const EmberWakerRow *row);
/* For a waker that is a thread: where it was at the wake, and a line for each activity. */
char *ember_describe_waker_in_full (const EmberProfile *profile, const EmberWakerRow *row);

/* "asleep in “flush_log”", "running in “parse”" */
char *ember_describe_activity (const EmberProfile *profile, const EmberPastime *activity);
/* "for a lock in “commit”", to follow "waited". It leaves out what is not known, so may be "". */
char *ember_describe_cause (const EmberProfile *profile, EmberWaitKind kind,
                            EmberFunctionId function);

/* Whether @function is code, and not a stand-in for a stack. It may be EMBER_NONE. */
gboolean ember_function_is_code (const EmberProfile *profile, EmberFunctionId function);
/* A name that fits into a sentence. */
char *ember_name_for_sentence (const char *name);

/* Not translated: the name of the thread or process, or "[timer]", "[disk]", "[network or timer]",
 * "[interrupt]", "[another process]", "[still waiting]", "[idle or not recorded]" or "[unknown]".
 */
const char *ember_waker_row_get_name (const EmberProfile *profile, const EmberWakerRow *row);
