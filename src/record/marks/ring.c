#include "record/marks/ring.h"

#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>

#include "record/system.h"

#define MAX_FRAME_SIZE 65536
#define FRAME_ALIGNMENT 8
#define FRAME_PID_OFFSET 4

/* The first page. The frames lie in the body from head to tail, and wrap round. */
typedef struct {
  guint32 head;
  guint32 tail;
  guint32 body_offset;
  guint32 body_size;
} Header;

struct _EmberMarkRing {
  int fd;
  Header *header;
  guint8 *body;
  guint32 page_size;
  guint32 size;
  guint32 head; /* the one in the header is only for the writer */
  gboolean is_damaged;
};

/* The writer's file is opened apart from ours, and locked. The kernel lifts that lock when the last
 * descriptor and mapping of it have gone, whichever processes had come to hold them. */
static int
open_twice (gsize size, int *writer_fd)
{
  ember_autofd int theirs = memfd_create ("emberline-marks", MFD_CLOEXEC | MFD_ALLOW_SEALING);
  g_autofree char *path = g_strdup_printf ("/proc/self/fd/%d", theirs);

  if (theirs < 0 || ftruncate (theirs, (off_t) size) != 0 ||
      fcntl (theirs, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL) != 0 ||
      flock (theirs, LOCK_SH | LOCK_NB) != 0)
    return -1;

  int ours = ember_keep_if_spare (open (path, O_RDWR | O_CLOEXEC));
  if (ours >= 0) {
    *writer_fd = theirs;
    theirs = -1;
  }
  return ours;
}

EmberMarkRing *
ember_mark_ring_new (guint32 size, int *writer_fd)
{
  guint32 page_size = (guint32) sysconf (_SC_PAGESIZE);
  int fd = open_twice (page_size + size, writer_fd);

  if (fd < 0)
    return NULL;

  void *map = mmap (NULL, page_size + size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
  if (map == MAP_FAILED) {
    ember_close (writer_fd);
    close (fd);
    return NULL;
  }

  EmberMarkRing *ring = g_new (EmberMarkRing, 1);
  *ring = (EmberMarkRing){ fd, map, (guint8 *) map + page_size, page_size, size, 0, FALSE };
  *ring->header = (Header){ .body_offset = page_size, .body_size = size };
  return ring;
}

void
ember_mark_ring_free (EmberMarkRing *ring)
{
  /* Recent versions of the library wait a second for room. No tail ever reaches this head. */
  __atomic_store_n (&ring->header->head, G_MAXINT32, __ATOMIC_RELEASE);
  munmap (ring->header, ring->page_size + ring->size);
  close (ring->fd);
  g_free (ring);
}

gboolean
ember_mark_ring_has_writer (const EmberMarkRing *ring)
{
  return flock (ring->fd, LOCK_EX | LOCK_NB) != 0;
}

gint32
ember_mark_ring_peek_pid (const EmberMarkRing *ring)
{
  gint32 pid;

  if (__atomic_load_n (&ring->header->tail, __ATOMIC_ACQUIRE) == ring->head)
    return -1;
  memcpy (&pid, ring->body + ring->head + FRAME_PID_OFFSET, sizeof pid);
  return MAX (pid, 0);
}

/* A child that forked without exec shares its parent's ring, and the two can leave holes between
 * their frames. Old frames must not show through those. */
static void
move_out (guint8 *to, guint8 *from, gsize size)
{
  memcpy (to, from, size);
  memset (from, 0, size);
}

EmberMarkHaul
ember_mark_ring_empty (EmberMarkRing *ring)
{
  guint32 tail = __atomic_load_n (&ring->header->tail, __ATOMIC_ACQUIRE);
  gboolean was_damaged = ring->is_damaged;

  ring->is_damaged = tail >= ring->size || tail % FRAME_ALIGNMENT != 0;
  if (ring->is_damaged || tail == ring->head)
    return (EmberMarkHaul){ .is_damaged = ring->is_damaged && !was_damaged };

  guint32 used = (tail + ring->size - ring->head) % ring->size;
  guint32 before_wrap = MIN (used, ring->size - ring->head);
  EmberMarkHaul haul = { .bytes = g_malloc (used),
                         .size = used,
                         .is_busy = used > ring->size / 16 };

  move_out (haul.bytes, ring->body + ring->head, before_wrap);
  move_out (haul.bytes + before_wrap, ring->body, used - before_wrap);

  /* The writer has gone on meanwhile, and it gets no room until the head moves. */
  guint32 latest = __atomic_load_n (&ring->header->tail, __ATOMIC_RELAXED) % ring->size;
  guint32 room = ring->size - (latest + ring->size - ring->head) % ring->size;
  __atomic_store_n (&ring->header->head, tail, __ATOMIC_RELEASE);
  haul.was_full = room <= MIN (MAX_FRAME_SIZE, ring->size / 16);
  ring->head = tail;
  return haul;
}
