/* The functions of kernels, C libraries and runtimes in which threads wait. Private to this folder.
 */
#pragma once

#include "analysis/waits/kinds.h"

/* What a function says beyond an EmberWaitKind. */
enum {
  EMBER_CLUE_FUTEX = EMBER_N_WAIT_KINDS, /* its callers know what for; if not, a lock */
  EMBER_CLUE_EXIT,                       /* the thread is ending */
  EMBER_CLUE_SEND,        /* it sends a packet, which on the loopback device it then delivers too */
  EMBER_CLUE_INTERRUPTED, /* what follows was none of its doing */
  EMBER_CLUE_SCHEDULER,   /* every wait ends here, so it says nothing */
};

/* These return an EmberWaitKind or one of the above. */
guint ember_look_up_kernel_function (const char *name);
guint ember_look_up_user_function (const char *name);

/* Whether a function of that name belongs to a language's runtime or standard library, which is
 * often linked into the program. */
gboolean ember_is_runtime_function (const char *name);
gboolean ember_is_runtime_module (const char *name);
