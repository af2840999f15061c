/* The shared memory that one thread of a program writes its frames into, laid out as
 * libsysprof-capture wants it. Nothing in it is trusted. */
#pragma once

#include <glib.h>

typedef struct _EmberMarkRing EmberMarkRing;

/* @size is a multiple of the page size. The caller passes on @writer_fd, and closes it. NULL if
 * memory or descriptors have run out. */
EmberMarkRing *ember_mark_ring_new (guint32 size, int *writer_fd);
/* A writer that is left finds room for ever after. */
void ember_mark_ring_free (EmberMarkRing *ring);

/* Whether any process has it open or mapped, or is yet to receive it. */
gboolean ember_mark_ring_has_writer (const EmberMarkRing *ring);

/* The pid that its next frame bears, at least 0; or -1 while it is empty. */
gint32 ember_mark_ring_peek_pid (const EmberMarkRing *ring);

typedef struct {
  guint8 *bytes; /* a copy, for g_free(); NULL if there are none */
  gsize size;
  gboolean is_busy;    /* it should be emptied again soon */
  gboolean was_full;   /* so the writer may have dropped frames, or waited */
  gboolean is_damaged; /* its position makes no sense; said once each time that it happens */
} EmberMarkHaul;

EmberMarkHaul ember_mark_ring_empty (EmberMarkRing *ring);
