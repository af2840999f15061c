#include "import/mapping.h"

#include <errno.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/mman.h>

/* More files than this at once are read rather than mapped. */
#define MAX_MAPPINGS 64
/* What the kernel maps at one fault, by default. */
#define FAULT_AROUND_SIZE ((gsize) 64 << 10)

struct _EmberFileMapping {
  atomic_bool is_taken;
  atomic_bool has_failed;
  _Atomic (guint8 *) bytes; /* NULL unless it is mapped */
  atomic_size_t size;
};

static EmberFileMapping mappings[MAX_MAPPINGS];
static struct sigaction earlier_action;

static void
on_bus_error (int number, siginfo_t *info, void *context)
{
  int saved_errno = errno;
  gboolean is_mended = FALSE;

  for (EmberFileMapping *mapping = mappings; mapping < mappings + MAX_MAPPINGS; mapping++) {
    guint8 *bytes = mapping->bytes;

    if (bytes != NULL && info->si_code > 0 &&
        (guintptr) info->si_addr - (guintptr) bytes < mapping->size) {
      mapping->has_failed = TRUE;
      is_mended = mmap (bytes, mapping->size, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED,
                        -1, 0) != MAP_FAILED;
    }
  }
  if (!is_mended) {
    sigaction (number, &earlier_action, NULL);
    /* A fault repeats by itself. */
    if (info->si_code <= 0)
      (void) raise (number);
  }
  errno = saved_errno;
}

static void
catch_bus_errors (void)
{
  static gsize done;

  if (g_once_init_enter (&done)) {
    sigaction (SIGBUS, &(struct sigaction){ .sa_sigaction = on_bus_error, .sa_flags = SA_SIGINFO },
               &earlier_action);
    g_once_init_leave (&done, 1);
  }
}

EmberFileMapping *
ember_file_mapping_new (int fd, guint64 size)
{
  EmberFileMapping *mapping = mappings;

  if (size > G_MAXSIZE - EMBER_MAPPING_MARGIN)
    return NULL;
  while (atomic_exchange (&mapping->is_taken, TRUE))
    if (++mapping == mappings + MAX_MAPPINGS)
      return NULL;

  catch_bus_errors ();
  mapping->has_failed = FALSE;
  mapping->size = size + EMBER_MAPPING_MARGIN;
  guint8 *bytes = mmap (NULL, mapping->size, PROT_READ, MAP_PRIVATE, fd, 0);
  if (bytes == MAP_FAILED) {
    mapping->is_taken = FALSE;
    return NULL;
  }
  /* What comes from the disk then comes in large pages, which cost next to nothing to map. */
  madvise (bytes, size, MADV_HUGEPAGE);
  madvise (bytes, size, MADV_SEQUENTIAL);
  mapping->bytes = bytes;
  return mapping;
}

void
ember_file_mapping_free (EmberFileMapping *mapping)
{
  munmap (atomic_exchange (&mapping->bytes, NULL), mapping->size);
  mapping->is_taken = FALSE;
}

const guint8 *
ember_file_mapping_get_bytes (const EmberFileMapping *mapping)
{
  return mapping->bytes;
}

gboolean
ember_file_mapping_has_failed (const EmberFileMapping *mapping)
{
  return mapping->has_failed;
}

void
ember_file_mapping_load (const EmberFileMapping *mapping, gsize offset, gsize size)
{
  const volatile guint8 *bytes = mapping->bytes + offset;

  /* Twice as fast as MADV_POPULATE_READ, which visits every page. */
  for (gsize at = 0; at < size; at += FAULT_AROUND_SIZE)
    (void) bytes[at];
}

void
ember_file_mapping_unload (const EmberFileMapping *mapping, gsize offset, gsize size)
{
  madvise (mapping->bytes + offset, size, MADV_DONTNEED);
}
