/* A thread that hands rings to the threads that ask for one, and empties them. Those that ask wait
 * for the answer, so it does nothing slow. Times are of CLOCK_MONOTONIC. */
#pragma once

#include <glib.h>

#define EMBER_MAX_MARK_RINGS 1024

typedef struct _EmberMarkServer EmberMarkServer;

/* What one ring held at one time. */
typedef struct {
  guint32 ring; /* never reused */
  gint32 pid;   /* in our namespace; 0 if unknown */
  guint64 asked_ns;
  guint64 taken_ns;
  guint8 *bytes;
  gsize size;
} EmberMarkBatch;

void ember_mark_batch_free (EmberMarkBatch *batch);

typedef struct {
  guint64 n_refused; /* threads that got no ring */
  guint64 n_full;    /* times that a ring was found so */
  guint64 n_damaged;
  guint64 dropped_bytes; /* because batches were not taken fast enough */
} EmberMarkLosses;

/* The caller passes @program_fd to the command, and closes it. NULL with errno set. */
EmberMarkServer *ember_mark_server_new (int *program_fd);
void ember_mark_server_free (EmberMarkServer *server);

void ember_mark_server_start (EmberMarkServer *server);
/* Empties the rings a last time. Whoever asks from then on is refused at once. */
EmberMarkLosses ember_mark_server_stop (EmberMarkServer *server);

/* The oldest batch, if it was taken by @time_ns; or NULL. */
EmberMarkBatch *ember_mark_server_pop (EmberMarkServer *server, guint64 time_ns);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (EmberMarkBatch, ember_mark_batch_free)
