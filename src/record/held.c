#include "record/held.h"

#include "record/system.h"

void
ember_held_push (GAsyncQueue *queue, EmberHeld held)
{
  if (held.binary != NULL || held.fd >= 0)
    g_async_queue_push (queue, g_memdup2 (&held, sizeof held));
}

void
ember_held_free (EmberHeld *held)
{
  g_clear_pointer (&held->binary, ember_binary_unref);
  ember_close (&held->fd);
  g_free (held);
}
