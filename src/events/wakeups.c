#include "events/wakeups.h"

#include <stdio.h>
#include <string.h>
#include <sys/param.h>
#include <time.h>
#include <unistd.h>

#include "events/proc.h"

/* Far less than it takes for a tid to come round again. */
#define OWNER_KNOWN_NS UINT64_C (500000000)

/* Places in a sample, in words. */
#define ID_AT 1
#define BARE_TIDS_AT 2
#define BARE_TIME_AT 3
#define BARE_RAW_AT 5
#define WHOLE_TIDS_AT 3
#define WHOLE_TIME_AT 4
#define WHOLE_CHAIN_AT 6
/* In a fork or an exit. */
#define TASK_TIDS_AT 2
#define TASK_TIME_AT 3

#define MAX_BARE_BYTES 256

/* A record in a ring, which it may wrap around. The kernel wrote it, and nobody else can. */
typedef struct {
  const uint8_t *data;
  uint64_t ring_bytes;
  uint64_t start;
} Record;

/* Reading and writing go by the same pieces: up to the end of the ring, then from its start. */
static size_t
piece (const Record *record, size_t offset, size_t size, const uint8_t **bytes)
{
  size_t at = (record->start + offset) & (record->ring_bytes - 1);

  *bytes = record->data + at;
  return MIN (size, record->ring_bytes - at);
}

static void
copy (const Record *record, size_t offset, void *to, size_t size)
{
  const uint8_t *bytes;
  size_t n = piece (record, offset, size, &bytes);

  memcpy (to, bytes, n);
  memcpy ((uint8_t *) to + n, record->data, size - n);
}

static void
put (const Record *record, size_t offset, size_t size, FILE *out)
{
  const uint8_t *bytes;
  size_t n = piece (record, offset, size, &bytes);

  fwrite (bytes, 1, n, out);
  fwrite (record->data, 1, size - n, out);
}

static uint64_t
word (const Record *record, size_t place)
{
  uint64_t value;

  copy (record, place * sizeof value, &value, sizeof value);
  return value;
}

static bool
covers (const EmberTenure *tenure, int32_t tid, uint64_t time_ns)
{
  return tenure->tid == tid && tenure->from_ns <= time_ns && time_ns <= tenure->until_ns;
}

/* The client chooses how long records lie in the ring, so the tid may have been a stranger's at
 * @time_ns, whoever has it now. */
static bool
is_own (EmberWakeups *wakeups, int32_t tid, uint64_t time_ns, uint64_t now_ns)
{
  if (wakeups->check == NULL || tid <= 0)
    return wakeups->check == NULL;
  time_ns += (uint64_t) wakeups->clock_lead_ns;
  if (covers (&wakeups->heirs[tid % EMBER_N_KNOWN_OWNERS], tid, time_ns))
    return true;

  EmberTenure *known = &wakeups->checked[tid % EMBER_N_KNOWN_OWNERS];
  if (known->tid != tid || known->until_ns < time_ns) {
    int task = ember_proc_open (tid);

    *known = (EmberTenure){ tid, UINT64_MAX, now_ns + OWNER_KNOWN_NS };
    if (task >= 0 && wakeups->check (task) == 0)
      ember_proc_read_start (task, &known->from_ns);
    if (task >= 0)
      close (task);
  }
  return covers (known, tid, time_ns);
}

/* A thread that inherits the client's events is the client's, until it exits or runs a setuid
 * program, which the kernel reports as an exit too. */
static void
note_heir (EmberWakeups *wakeups, const Record *record)
{
  uint64_t time_ns = word (record, TASK_TIME_AT) + (uint64_t) wakeups->clock_lead_ns;
  uint32_t tid;

  copy (record, TASK_TIDS_AT * sizeof (uint64_t), &tid, sizeof tid);

  EmberTenure *known = &wakeups->heirs[tid % EMBER_N_KNOWN_OWNERS];
  EmberTenure around = { (int32_t) tid, time_ns - MIN (time_ns, OWNER_KNOWN_NS),
                         time_ns + OWNER_KNOWN_NS };
  if (covers (known, around.tid, around.from_ns) || covers (known, around.tid, around.until_ns)) {
    around.from_ns = MIN (around.from_ns, known->from_ns);
    around.until_ns = MAX (around.until_ns, known->until_ns);
  }
  *known = around;
}

static struct perf_event_mmap_page *
open_ring (const EmberRings *rings, uint32_t i, Record *first, uint64_t *head)
{
  struct perf_event_mmap_page *control = rings->at[i].mapping;

  *head = __atomic_load_n (&control->data_head, __ATOMIC_ACQUIRE);
  *first = (Record){ (uint8_t *) control + control->data_offset, rings->bytes, control->data_tail };
  return control;
}

bool
ember_wakeups_are_waiting (const EmberRings *rings)
{
  for (uint32_t i = 0; i < rings->n; i++) {
    Record first;
    uint64_t head;

    open_ring (rings, i, &first, &head);
    if (first.start != head)
      return true;
  }
  return false;
}

/* Before any waking is judged: a thread's exit comes after it, and perhaps in another ring. */
static void
note_heirs (EmberWakeups *wakeups, const EmberRings *rings)
{
  for (uint32_t i = 0; i < rings->n; i++) {
    Record record;
    uint64_t head;

    open_ring (rings, i, &record, &head);
    for (struct perf_event_header header; record.start < head; record.start += header.size) {
      copy (&record, 0, &header, sizeof header);
      if (header.type == PERF_RECORD_FORK || header.type == PERF_RECORD_EXIT)
        note_heir (wakeups, &record);
    }
  }
}

/* Only if the client's own thread was woken; and by whom, only if that is its own too. */
static void
pass_bare (EmberWakeups *wakeups, const Record *record, size_t size, uint64_t now_ns, FILE *out)
{
  /* After the size of the raw fields come their type and flags, and then the running thread. */
  const size_t raw = BARE_RAW_AT * sizeof (uint64_t) + sizeof (uint32_t);
  const size_t waker_at = raw + sizeof (uint32_t);
  uint64_t time_ns = word (record, BARE_TIME_AT);
  uint8_t bytes[MAX_BARE_BYTES];
  int32_t waker;
  int32_t wakee;

  if (size > sizeof bytes || size < raw + wakeups->wakee_offset + sizeof wakee)
    return;
  copy (record, 0, bytes, size);
  memcpy (&waker, bytes + waker_at, sizeof waker);
  memcpy (&wakee, bytes + raw + wakeups->wakee_offset, sizeof wakee);
  if (!is_own (wakeups, wakee, time_ns, now_ns))
    return;
  if (waker != 0 && !is_own (wakeups, waker, time_ns, now_ns)) {
    memset (bytes + BARE_TIDS_AT * sizeof (uint64_t), 0xff, sizeof (uint64_t));
    memset (bytes + waker_at, 0xff, sizeof waker);
  }
  fwrite (bytes, 1, size, out);
}

/* The kernel leaves the user's frames out of a sample that is not of the event's own thread. */
static bool
is_of_target (EmberWakeups *wakeups, const Record *record, uint64_t now_ns)
{
  uint64_t n_frames = word (record, WHOLE_CHAIN_AT);
  int32_t tid;

  /* Not the pid: a process can outlive its first thread. */
  copy (record, WHOLE_TIDS_AT * sizeof (uint64_t) + sizeof (int32_t), &tid, sizeof tid);
  for (uint64_t i = 1; i <= n_frames; i++)
    if (word (record, WHOLE_CHAIN_AT + i) == (uint64_t) PERF_CONTEXT_USER)
      return is_own (wakeups, tid, word (record, WHOLE_TIME_AT), now_ns);
  return false;
}

/* A stack copy takes its full size in the ring, of which little is valid. */
static void
pass_whole (const Record *record, struct perf_event_header header,
            const struct perf_event_attr *attr, FILE *out)
{
  const size_t word_size = sizeof (uint64_t);
  size_t place = WHOLE_CHAIN_AT + 1 + word (record, WHOLE_CHAIN_AT);
  uint32_t raw_size;

  copy (record, place * word_size, &raw_size, sizeof raw_size);
  place += (sizeof raw_size + raw_size) / word_size;
  if (word (record, place++) != PERF_SAMPLE_REGS_ABI_NONE)
    place += (size_t) __builtin_popcountll (attr->sample_regs_user);

  uint64_t room = attr->sample_stack_user > 0 ? word (record, place) : 0;
  if (room == 0) {
    put (record, 0, header.size, out);
    return;
  }

  /* A word to spare, if there was one, still shows that the copy ended by itself. */
  uint64_t valid = word (record, place + 1 + room / word_size);
  uint64_t kept = MIN (room, (valid / word_size + 1) * word_size);
  header.size = (uint16_t) ((place + 2) * word_size + kept);
  fwrite (&header, sizeof header, 1, out);
  put (record, word_size, (place - 1) * word_size, out);
  fwrite (&kept, word_size, 1, out);
  put (record, (place + 1) * word_size, kept, out);
  fwrite (&valid, word_size, 1, out);
}

void
ember_wakeups_take (EmberWakeups *wakeups, const EmberRings *rings, const uint64_t *bare_ids,
                    const struct perf_event_attr *whole, FILE *out)
{
  struct timespec now;

  clock_gettime (CLOCK_MONOTONIC, &now);
  uint64_t now_ns = (uint64_t) now.tv_sec * 1000000000 + (uint64_t) now.tv_nsec;

  if (wakeups->check != NULL)
    note_heirs (wakeups, rings);
  for (uint32_t i = 0; i < rings->n; i++) {
    Record record;
    uint64_t head;
    struct perf_event_mmap_page *control = open_ring (rings, i, &record, &head);

    for (struct perf_event_header header; record.start < head; record.start += header.size) {
      copy (&record, 0, &header, sizeof header);
      if (header.type != PERF_RECORD_SAMPLE)
        continue;
      if (word (&record, ID_AT) == bare_ids[i])
        pass_bare (wakeups, &record, header.size, now_ns, out);
      else if (wakeups->whole_system || is_of_target (wakeups, &record, now_ns))
        pass_whole (&record, header, whole, out);
    }
    __atomic_store_n (&control->data_tail, head, __ATOMIC_RELEASE);
  }
}
