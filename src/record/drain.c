#include "record/drain.h"

#include <poll.h>
#include <sys/eventfd.h>
#include <sys/resource.h>

#include "record/system.h"

/* Also how soon a new mapping is noticed, and its file held. */
#define ROUND_MS 10

/* A record gets its time before it shows in the ring, and a virtual CPU can stand still between. */
#define WATERMARK_LAG_NS ((guint64) 30 * EMBER_NS_PER_MS)

#define URGENT_BYTES ((gsize) 1 << 20)
/* The rings of wakings are emptied only when a haul is taken, and hold some hundreds. */
#define URGENT_SWITCHES 100
/* Beyond this the rings are left to overflow, which the kernel counts. */
#define MAX_BYTES ((gsize) 256 << 20)

struct _EmberDrain {
  GPtrArray *rings;
  guint n_main;
  const EmberSlotMap *map;
  GThread *thread;
  int quit_fd;
  int urgent_fd;

  GMutex lock; /* for the rest */
  EmberHaul haul;
  gsize n_bytes;
  gboolean is_urgent;
  gboolean in_main_ring;
};

static void
keep_record (const struct perf_event_header *header, gpointer data)
{
  EmberDrain *drain = data;
  EmberPerfRecord record;
  gsize size;

  if (!ember_slot_map_decode (drain->map, header, &record)) {
    drain->haul.n_malformed++;
  } else if (!drain->in_main_ring && record.kind != EMBER_PERF_SAMPLE) {
    drain->haul.n_lost_switches += record.kind == EMBER_PERF_LOST ? record.n_lost : 0;
    drain->is_urgent = TRUE;
  } else if (record.kind != EMBER_PERF_OTHER) {
    drain->haul.n_switches +=
        record.kind == EMBER_PERF_SWITCH && record.switched.out && record.pid != 0;
    g_ptr_array_add (drain->haul.records, ember_perf_record_copy (&record, &size));
    drain->n_bytes += size;
    drain->is_urgent |= record.kind == EMBER_PERF_MAP || drain->n_bytes > URGENT_BYTES ||
                        drain->haul.n_switches > URGENT_SWITCHES;
  }
}

static void
drain_all (EmberDrain *drain, gboolean is_last)
{
  guint64 now_ns = ember_now_ns ();

  g_mutex_lock (&drain->lock);
  gboolean was_urgent = drain->is_urgent;
  if (is_last || drain->n_bytes < MAX_BYTES) {
    for (guint i = 0; i < drain->rings->len; i++) {
      drain->in_main_ring = i < drain->n_main;
      if (drain->in_main_ring)
        drain->haul.peak_bytes =
            MAX (drain->haul.peak_bytes, ember_ring_get_fill (drain->rings->pdata[i]));
      if (!ember_ring_drain (drain->rings->pdata[i], keep_record, drain))
        drain->haul.n_malformed++;
    }
    drain->haul.watermark_ns = is_last ? G_MAXUINT64 : now_ns - WATERMARK_LAG_NS;
  }
  gboolean became_urgent = drain->is_urgent && !was_urgent;
  g_mutex_unlock (&drain->lock);

  if (became_urgent)
    eventfd_write (drain->urgent_fd, 1);
}

static gpointer
run (gpointer data)
{
  EmberDrain *drain = data;
  guint n = drain->rings->len;
  g_autofree struct pollfd *watched = g_new (struct pollfd, n + 1);

  /* Where that is allowed: among thousands of runnable threads a fair share comes too late. */
  setpriority (PRIO_PROCESS, (id_t) gettid (), PRIO_MIN);

  for (guint i = 0; i < n; i++)
    watched[i] = (struct pollfd){ ember_ring_get_fd (drain->rings->pdata[i]), POLLIN, 0 };
  watched[n] = (struct pollfd){ drain->quit_fd, POLLIN, 0 };

  while (watched[n].revents == 0) {
    poll (watched, n + 1, ROUND_MS);
    for (guint i = 0; i < n; i++)
      if ((watched[i].revents & (POLLHUP | POLLERR)) != 0)
        watched[i].fd = -1;
    drain_all (drain, watched[n].revents != 0);
  }
  return NULL;
}

EmberDrain *
ember_drain_new (GPtrArray *rings, guint n_main, const EmberSlotMap *map)
{
  EmberDrain *drain = g_new0 (EmberDrain, 1);

  drain->rings = rings;
  drain->n_main = n_main;
  drain->map = map;
  drain->quit_fd = eventfd (0, EFD_CLOEXEC);
  drain->urgent_fd = eventfd (0, EFD_CLOEXEC | EFD_NONBLOCK);
  drain->haul.records = g_ptr_array_new ();
  g_mutex_init (&drain->lock);
  if (drain->quit_fd < 0 || drain->urgent_fd < 0)
    g_clear_pointer (&drain, ember_drain_free);
  else
    drain->thread = g_thread_new ("drain", run, drain);
  return drain;
}

void
ember_drain_finish (EmberDrain *drain)
{
  if (drain->thread != NULL) {
    eventfd_write (drain->quit_fd, 1);
    g_thread_join (g_steal_pointer (&drain->thread));
  }
}

void
ember_drain_free (EmberDrain *drain)
{
  ember_drain_finish (drain);
  g_ptr_array_set_free_func (drain->haul.records, g_free);
  g_ptr_array_unref (drain->haul.records);
  g_mutex_clear (&drain->lock);
  ember_close (&drain->quit_fd);
  ember_close (&drain->urgent_fd);
  g_free (drain);
}

int
ember_drain_get_fd (const EmberDrain *drain)
{
  return drain->urgent_fd;
}

EmberHaul
ember_drain_take (EmberDrain *drain)
{
  eventfd_t count;

  eventfd_read (drain->urgent_fd, &count);

  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&drain->lock);
  EmberHaul haul = drain->haul;
  drain->haul = (EmberHaul){ .records = g_ptr_array_sized_new (haul.records->len),
                             .watermark_ns = haul.watermark_ns };
  drain->n_bytes = 0;
  drain->is_urgent = FALSE;
  return haul;
}
