#include "events/rings.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

#include "events/attr.h"

#define KIB UINT64_C (1024)
#define MIB (KIB * KIB)

#define MIN_RING_BYTES (128 * KIB)
#define MAX_RING_BYTES (32 * MIB)
#define MAX_TOTAL_BYTES (512 * MIB)
#define MAX_CPU 8191

/* How long a ring should last when nobody drains it, and how long it must. */
#define AMPLE_MS 250
#define SCANT_MS 60

static size_t
page_size (void)
{
  return (size_t) sysconf (_SC_PAGESIZE);
}

/* The file reads like "0-3,8,10-11". */
static int
list_cpus (EmberRings *rings)
{
  char text[8192] = "";
  FILE *file = fopen ("/sys/devices/system/cpu/online", "re");

  if (file == NULL)
    return errno;
  char *next = fgets (text, sizeof text, file);
  fclose (file);

  while (next != NULL && *next >= '0' && *next <= '9') {
    long first = strtol (next, &next, 10);
    long last = *next == '-' ? strtol (next + 1, &next, 10) : first;

    if (last < first || last > MAX_CPU)
      return ERANGE;
    EmberOwnedRing *more =
        reallocarray (rings->at, rings->n + (size_t) (last - first + 1), sizeof *more);
    if (more == NULL)
      return ENOMEM;
    rings->at = more;
    for (long cpu = first; cpu <= last; cpu++)
      rings->at[rings->n++] = (EmberOwnedRing){ (int) cpu, -1, NULL };
    next += *next == ',';
  }
  return rings->n > 0 ? 0 : ENODEV;
}

static uint32_t
wanted_bytes (uint32_t n_rings, uint32_t frequency_hz, bool copy_stacks)
{
  uint64_t sample_bytes =
      copy_stacks ? EMBER_WIRE_MAX_STACK_BYTES : EMBER_WIRE_TOP_STACK_BYTES + KIB;
  uint64_t ample = sample_bytes * frequency_hz * AMPLE_MS / 1000;
  uint64_t memory = (uint64_t) sysconf (_SC_PHYS_PAGES) * page_size ();
  uint64_t share = MIN (MAX_TOTAL_BYTES, memory / 16) / n_rings;
  uint64_t bytes = MAX_RING_BYTES;

  /* However low the rate, switch records come in bursts. */
  while (bytes > MIN_RING_BYTES && (bytes > share || (bytes / 2 >= ample && bytes > 2 * MIB)))
    bytes /= 2;
  return (uint32_t) bytes;
}

uint32_t
ember_rings_afford_stack (uint32_t ring_bytes, uint32_t frequency_hz)
{
  uint64_t affordable = (uint64_t) ring_bytes * 1000 / ((uint64_t) frequency_hz * SCANT_MS);
  /* Below 32 KiB ordinary programs get cut, which is worse than having to drain promptly. */
  uint64_t at_least = MIN (32 * KIB, ring_bytes / 16);

  return (uint32_t) MIN (MAX (affordable, at_least), EMBER_WIRE_MAX_STACK_BYTES) & ~7U;
}

static void
unmap_all (EmberRings *rings)
{
  for (EmberOwnedRing *ring = rings->at; ring < rings->at + rings->n; ring++) {
    if (ring->mapping != NULL)
      munmap (ring->mapping, page_size () + rings->bytes);
    if (ring->fd >= 0)
      close (ring->fd);
    *ring = (EmberOwnedRing){ ring->cpu, -1, NULL };
  }
}

static int
map_all (EmberRings *rings, EmberStep *step)
{
  for (EmberOwnedRing *ring = rings->at; ring < rings->at + rings->n; ring++) {
    struct perf_event_attr attr = ember_attr_ring (rings->bytes / 8);

    *step = EMBER_STEP_EVENT;
    ring->fd = ember_attr_open (&attr, 0, ring->cpu, -1);
    if (ring->fd < 0)
      return -ring->fd;

    *step = EMBER_STEP_RING;
    void *mapping =
        mmap (NULL, page_size () + rings->bytes, PROT_READ | PROT_WRITE, MAP_SHARED, ring->fd, 0);
    if (mapping == MAP_FAILED)
      return errno;
    ring->mapping = mapping;
  }
  return 0;
}

/* The limit depends on what the user's other processes have locked, so just try. */
static int
map_at_most (EmberRings *rings, uint32_t bytes, EmberStep *step)
{
  int error;

  rings->bytes = bytes;
  while ((error = map_all (rings, step)) != 0 && *step == EMBER_STEP_RING &&
         rings->bytes > MIN_RING_BYTES) {
    unmap_all (rings);
    rings->bytes /= 2;
  }
  return error;
}

int
ember_rings_open (EmberRings *rings, uint32_t frequency_hz, bool copy_stacks, EmberStep *step)
{
  int error = list_cpus (rings);

  *step = EMBER_STEP_FILE;
  if (error == 0)
    error = map_at_most (rings, wanted_bytes (rings->n, frequency_hz, copy_stacks), step);
  if (error != 0)
    ember_rings_close (rings);
  return error;
}

int
ember_rings_open_beside (EmberRings *rings, const EmberRings *main, bool copy_stacks,
                         EmberStep *step)
{
  *step = EMBER_STEP_RING;
  rings->at = calloc (main->n, sizeof *rings->at);
  if (rings->at == NULL)
    return ENOMEM;
  for (rings->n = 0; rings->n < main->n; rings->n++)
    rings->at[rings->n] = (EmberOwnedRing){ main->at[rings->n].cpu, -1, NULL };

  /* Half of what the default rate takes, whatever the rate is: it has no bearing on switches. */
  uint32_t wanted = wanted_bytes (rings->n, 1000, copy_stacks) / 2;
  int error =
      map_at_most (rings, (uint32_t) MAX (copy_stacks ? wanted : 2 * wanted, MIN_RING_BYTES), step);
  if (error != 0)
    ember_rings_close (rings);
  return error;
}

void
ember_rings_close (EmberRings *rings)
{
  if (rings->at != NULL)
    unmap_all (rings);
  free (rings->at);
  *rings = (EmberRings){ 0 };
}
