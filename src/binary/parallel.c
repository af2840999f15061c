#include "binary/parallel.h"

typedef struct {
  guint n_pieces;
  EmberPieceFunc func;
  gpointer data;
  gint next;
} Work;

static gpointer
take_pieces (gpointer data)
{
  Work *work = data;

  for (guint piece; (piece = (guint) g_atomic_int_add (&work->next, 1)) < work->n_pieces;)
    work->func (piece, work->data);
  return NULL;
}

void
ember_run_in_parallel (guint n_pieces, guint max_threads, EmberPieceFunc func, gpointer data)
{
  g_autoptr (GPtrArray) threads = g_ptr_array_new ();
  guint n_threads = MIN (n_pieces, max_threads);
  Work work = { n_pieces, func, data, 0 };

  if (n_threads > 1)
    n_threads = MIN (n_threads, g_get_num_processors ());
  /* Where no thread can be made, the caller does it all. */
  for (GThread *thread; threads->len + 1 < n_threads &&
                        (thread = g_thread_try_new ("names", take_pieces, &work, NULL)) != NULL;)
    g_ptr_array_add (threads, thread);
  take_pieces (&work);
  for (guint i = 0; i < threads->len; i++)
    g_thread_join (threads->pdata[i]);
}
