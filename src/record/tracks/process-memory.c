#include "record/tracks/process-memory.h"

#include <math.h>
#include <string.h>

#include "record/system.h"
#include "record/tracks/files.h"

/* The pause between polls is this part of the recording's age, within these limits. */
#define PACE 8
#define MIN_PAUSE_NS (2 * EMBER_NS_PER_MS)
#define MAX_PAUSE_NS (50 * EMBER_NS_PER_MS)
#define MAX_REST_NS (400 * EMBER_NS_PER_MS) /* for a process whose memory stands still */
#define MAX_READS 12                        /* in one poll */

/* The kernel sums its per-CPU counts of pages only roughly for the high-water mark. */
#define PEAK_NOISE_BYTES (1 << 20)

#define FIRST_TEXT_BYTES 4096

typedef struct {
  gint32 pid;
  int fd;              /* stays with the process, even when the pid is reused */
  gboolean has_deputy; /* @fd is of another thread than the main one */
  gboolean is_new;     /* its high-water mark was reached during the recording */
  gint64 resident;
  gint64 size;
  gint64 peak; /* -1 before the first reading */
  gint64 read_ns;
  gint64 changed_ns;
} Watched;

struct _EmberProcessMemory {
  char *proc;
  GMutex lock;    /* for the rest */
  GQueue watched; /* whose turn it is first */
  GHashTable *pids;
  char *text; /* of the status that was read last */
  gsize text_bytes;
};

EmberProcessMemory *
ember_process_memory_new (const EmberRoots *roots)
{
  EmberProcessMemory *memory = g_new0 (EmberProcessMemory, 1);

  memory->proc = g_strdup (roots->proc);
  memory->pids = g_hash_table_new (NULL, NULL);
  memory->text_bytes = FIRST_TEXT_BYTES;
  memory->text = g_malloc (memory->text_bytes);
  g_mutex_init (&memory->lock);
  return memory;
}

static void
watched_free (gpointer watched)
{
  ember_close (&((Watched *) watched)->fd);
  g_free (watched);
}

void
ember_process_memory_free (EmberProcessMemory *memory)
{
  g_queue_clear_full (&memory->watched, watched_free);
  g_hash_table_unref (memory->pids);
  g_mutex_clear (&memory->lock);
  g_free (memory->text);
  g_free (memory->proc);
  g_free (memory);
}

static gboolean
watch (EmberProcessMemory *memory, gint32 pid, gboolean is_new)
{
  if (g_hash_table_contains (memory->pids, GINT_TO_POINTER (pid)))
    return TRUE;
  if (g_hash_table_size (memory->pids) >= EMBER_MAX_WATCHED_PROCESSES)
    return FALSE;

  g_autofree char *name = g_strdup_printf ("%d/status", pid);
  Watched watched = { pid, ember_file_open (memory->proc, name), .is_new = is_new, .peak = -1 };
  if (watched.fd >= 0) {
    g_hash_table_add (memory->pids, GINT_TO_POINTER (pid));
    g_queue_push_head (&memory->watched, g_memdup2 (&watched, sizeof watched));
  }
  return TRUE;
}

gboolean
ember_process_memory_watch (EmberProcessMemory *memory, gint32 pid, gboolean is_new)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&memory->lock);

  return watch (memory, pid, is_new);
}

static char *
dup_file (const EmberProcessMemory *memory, gint64 pid, const char *name)
{
  g_autofree char *path = g_strdup_printf ("%" G_GINT64_FORMAT "/%s", pid, name);

  return ember_file_dup_text (memory->proc, path);
}

/* Perf's records tell of a process only after tens of milliseconds, by when a short program under a
 * shell has gone. One that still has its parent's name may share its memory too, and waits. */
static void
watch_children (EmberProcessMemory *memory, gint32 pid)
{
  g_autofree char *name = g_strdup_printf ("task/%d/children", pid);
  g_autofree char *children = dup_file (memory, pid, name);
  gint64 child;

  for (guint i = 0; children != NULL && i < MAX_READS && ember_parse_field (children, i, &child);
       i++) {
    if (g_hash_table_contains (memory->pids, GINT_TO_POINTER ((gint32) child)))
      continue;

    g_autofree char *parent_name = dup_file (memory, pid, "comm");
    g_autofree char *child_name = dup_file (memory, child, "comm");
    if (g_strcmp0 (parent_name, child_name) != 0)
      watch (memory, (gint32) child, TRUE);
  }
}

static void
add_readings (const Watched *watched, gint64 time_ns, double resident, double size,
              EmberReadings *readings)
{
  EmberSubject subject = { EMBER_TRACK_RESIDENT, NULL, EMBER_NO_CPU, watched->pid };

  ember_readings_add (readings, subject, time_ns, resident);
  subject.kind = EMBER_TRACK_VIRTUAL;
  ember_readings_add (readings, subject, time_ns, size);
}

/* Whether it tells of memory. That comes after the user's groups, of which there may be thousands.
 */
static gboolean
read_status (EmberProcessMemory *memory, int fd)
{
  while (ember_file_reread (fd, memory->text, memory->text_bytes) &&
         strlen (memory->text) == memory->text_bytes - 1) {
    memory->text_bytes *= 2;
    memory->text = g_realloc (memory->text, memory->text_bytes);
  }
  return ember_parse_kib (memory->text, "VmRSS:") >= 0;
}

/* A thread that has ended says nothing of the others, even if it is the main one. */
static gboolean
read_deputy (EmberProcessMemory *memory, Watched *watched)
{
  g_autofree char *name = g_strdup_printf ("%d/task", watched->pid);
  g_autoptr (GPtrArray) threads = ember_file_list (memory->proc, name, "*");

  for (guint i = 0; i < MIN (threads->len, MAX_READS); i++) {
    ember_close (&watched->fd);
    watched->fd = ember_file_open (threads->pdata[i], "status");
    watched->has_deputy = read_status (memory, watched->fd);
    if (watched->has_deputy)
      return TRUE;
  }
  return FALSE;
}

/* FALSE once it has ended, or if it is a kernel thread. */
static gboolean
read_process (EmberProcessMemory *memory, Watched *watched, gint64 time_ns, EmberReadings *readings)
{
  if (!read_status (memory, watched->fd)) {
    gboolean has_others = strstr (memory->text, "\nThreads:") != NULL &&
                          strstr (memory->text, "\nThreads:\t1\n") == NULL;

    if (!has_others && !watched->has_deputy)
      return FALSE;
    if (!read_deputy (memory, watched)) {
      add_readings (watched, time_ns, NAN, NAN, readings);
      return FALSE;
    }
  }

  gint64 resident = ember_parse_kib (memory->text, "VmRSS:");
  gint64 size = ember_parse_kib (memory->text, "VmSize:");
  gint64 peak = ember_parse_kib (memory->text, "VmHWM:");
  gboolean is_first = watched->peak < 0;
  if ((is_first ? watched->is_new : peak > watched->peak + PEAK_NOISE_BYTES) &&
      peak > resident + PEAK_NOISE_BYTES)
    ember_readings_add (readings,
                        (EmberSubject){ EMBER_TRACK_RESIDENT, NULL, EMBER_NO_CPU, watched->pid },
                        MAX (time_ns - MIN_PAUSE_NS / 2, watched->read_ns), (double) peak);
  if (is_first || resident != watched->resident || size != watched->size)
    watched->changed_ns = time_ns;

  add_readings (watched, time_ns, (double) resident, (double) size, readings);
  watched->resident = resident;
  watched->size = size;
  watched->peak = MAX (peak, 0);
  watched->read_ns = time_ns;
  return TRUE;
}

static gboolean
is_due (const Watched *watched, gint64 time_ns)
{
  return time_ns - watched->read_ns >=
         MIN ((watched->read_ns - watched->changed_ns) / PACE, MAX_REST_NS);
}

gint64
ember_process_memory_poll (EmberProcessMemory *memory, gint64 time_ns, EmberReadings *readings)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&memory->lock);
  gint64 pause_ns = CLAMP (time_ns / PACE, MIN_PAUSE_NS, MAX_PAUSE_NS);
  g_autoptr (GPtrArray) due = g_ptr_array_sized_new (MAX_READS);

  for (GList *link = memory->watched.head, *next; link != NULL && due->len < MAX_READS;
       link = next) {
    next = link->next;
    if (is_due (link->data, time_ns)) {
      g_ptr_array_add (due, link->data);
      g_queue_delete_link (&memory->watched, link);
    }
  }

  for (guint i = 0; i < due->len; i++) {
    Watched *watched = due->pdata[i];

    if (read_process (memory, watched, time_ns, readings)) {
      g_queue_push_tail (&memory->watched, watched);
      if (watched->is_new && pause_ns < MAX_PAUSE_NS)
        watch_children (memory, watched->pid);
    } else {
      g_hash_table_remove (memory->pids, GINT_TO_POINTER (watched->pid));
      watched_free (watched);
    }
  }
  return pause_ns < MAX_PAUSE_NS ? time_ns + pause_ns : (time_ns / pause_ns + 1) * pause_ns;
}
