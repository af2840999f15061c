/* Turns Ctrl+C, SIGTERM and SIGHUP into cancellation for as long as it exists. A second
 * Ctrl+C ends the program as usual. */
#pragma once

#include <gio/gio.h>

typedef struct {
  GCancellable *cancellable;

  /* Private. */
  GMainContext *context;
  GThread *thread;
  int finished;
} EmberInterrupt;

EmberInterrupt *ember_interrupt_new (void);
void ember_interrupt_free (EmberInterrupt *interrupt);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (EmberInterrupt, ember_interrupt_free)
