#include "cli/interrupt.h"

#include <glib-unix.h>

#include "document/signals.h"

static gboolean
on_signal (gpointer cancellable)
{
  g_cancellable_cancel (cancellable);
  return G_SOURCE_REMOVE;
}

/* On a thread, because cancelling is not safe in a signal handler and the main thread is busy. */
static gpointer
watch (gpointer data)
{
  EmberInterrupt *interrupt = data;

  while (!g_atomic_int_get (&interrupt->finished))
    g_main_context_iteration (interrupt->context, TRUE);
  return NULL;
}

EmberInterrupt *
ember_interrupt_new (void)
{
  EmberInterrupt *interrupt = g_new0 (EmberInterrupt, 1);

  interrupt->cancellable = g_cancellable_new ();
  interrupt->context = g_main_context_new ();
  for (const int *number = ember_signals_get_stops (); *number != 0; number++) {
    g_autoptr (GSource) source = g_unix_signal_source_new (*number);
    g_source_set_callback (source, on_signal, interrupt->cancellable, NULL);
    g_source_attach (source, interrupt->context);
  }
  interrupt->thread = g_thread_new ("interrupt", watch, interrupt);
  return interrupt;
}

void
ember_interrupt_free (EmberInterrupt *interrupt)
{
  g_atomic_int_set (&interrupt->finished, TRUE);
  g_main_context_wakeup (interrupt->context);
  g_thread_join (interrupt->thread);
  g_main_context_unref (interrupt->context);
  g_object_unref (interrupt->cancellable);
  g_free (interrupt);
}
