#include "events/attr.h"

#include <asm/perf_regs.h>
#include <errno.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "events/wire.h"

#define BIT(n) (UINT64_C (1) << (n))

/* Registers hold data too, so without the right to stack memory one gets only those that link
 * frames. */
#if defined(__x86_64__)
#define FRAME_REGISTERS (BIT (PERF_REG_X86_IP) | BIT (PERF_REG_X86_SP) | BIT (PERF_REG_X86_BP))
/* The kernel refuses these four segment registers. */
#define ALL_REGISTERS                                                                  \
  ((BIT (PERF_REG_X86_64_MAX) - 1) & ~(BIT (PERF_REG_X86_DS) | BIT (PERF_REG_X86_ES) | \
                                       BIT (PERF_REG_X86_FS) | BIT (PERF_REG_X86_GS)))
#elif defined(__aarch64__)
#define FRAME_REGISTERS                                                          \
  (BIT (PERF_REG_ARM64_PC) | BIT (PERF_REG_ARM64_SP) | BIT (PERF_REG_ARM64_LR) | \
   BIT (PERF_REG_ARM64_X29))
#define ALL_REGISTERS (BIT (PERF_REG_ARM64_MAX) - 1)
#else
#error "Emberline records on x86-64 and arm64"
#endif

/* Events that share a ring must share its clock, and lay out the end of their records alike. */
static struct perf_event_attr
dummy (bool kernel)
{
  return (struct perf_event_attr){
    .size = sizeof (struct perf_event_attr),
    .type = PERF_TYPE_SOFTWARE,
    .config = PERF_COUNT_SW_DUMMY,
    .sample_type = PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_CPU,
    .read_format = PERF_FORMAT_TOTAL_TIME_RUNNING | PERF_FORMAT_LOST,
    .sample_id_all = 1,
    .use_clockid = 1,
    .clockid = CLOCK_MONOTONIC,
    .disabled = 1,
    .exclude_kernel = !kernel,
    .exclude_hv = !kernel,
  };
}

struct perf_event_attr
ember_attr_samples (const EmberSampling *sampling)
{
  struct perf_event_attr attr = dummy (sampling->kernel);

  attr.type = sampling->cycles ? PERF_TYPE_HARDWARE : PERF_TYPE_SOFTWARE;
  attr.config = sampling->cycles ? PERF_COUNT_HW_CPU_CYCLES : PERF_COUNT_SW_CPU_CLOCK;
  attr.freq = 1;
  attr.sample_freq = sampling->frequency_hz;
  attr.exclude_idle = !sampling->cycles; /* arm64's PMU refuses it */
  attr.exclude_callchain_kernel = !sampling->kernel;
  attr.sample_type |=
      PERF_SAMPLE_IP | PERF_SAMPLE_PERIOD | PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_REGS_USER;
  attr.sample_regs_user = FRAME_REGISTERS;
  if (sampling->stack_bytes > 0) {
    attr.sample_type |= PERF_SAMPLE_STACK_USER;
    attr.sample_regs_user = ALL_REGISTERS;
    attr.sample_stack_user = sampling->stack_bytes;
  }
  return attr;
}

struct perf_event_attr
ember_attr_sideband (const EmberSampling *sampling)
{
  struct perf_event_attr attr = dummy (sampling->kernel);

  attr.mmap = 1;
  attr.mmap2 = 1;
  attr.build_id = 1;
  attr.comm = 1;
  attr.comm_exec = 1;
  attr.task = 1;
  attr.context_switch = 1;
  return attr;
}

void
ember_attr_set_period (struct perf_event_attr *attr, uint64_t period)
{
  attr->freq = 0;
  attr->sample_period = period;
  /* Asked for its period, a software event samples every occurrence. */
  if (period > 1)
    attr->sample_type &= ~(uint64_t) PERF_SAMPLE_PERIOD;
}

struct perf_event_attr
ember_attr_switches (const EmberSampling *sampling)
{
  struct perf_event_attr attr = ember_attr_samples (sampling);

  attr.type = PERF_TYPE_SOFTWARE;
  attr.config = PERF_COUNT_SW_CONTEXT_SWITCHES;
  attr.exclude_idle = 0;
  attr.sample_type &= ~(uint64_t) PERF_SAMPLE_PERIOD;
  ember_attr_set_period (&attr, 1);
  return attr;
}

struct perf_event_attr
ember_attr_tracepoint (const EmberSampling *sampling, uint64_t id)
{
  struct perf_event_attr attr = ember_attr_switches (sampling);

  attr.type = PERF_TYPE_TRACEPOINT;
  attr.config = id;
  attr.sample_type |= PERF_SAMPLE_RAW;
  return attr;
}

struct perf_event_attr
ember_attr_bare_tracepoint (uint64_t id)
{
  struct perf_event_attr attr = dummy (true);

  attr.type = PERF_TYPE_TRACEPOINT;
  attr.config = id;
  attr.sample_period = 1;
  attr.sample_type |= PERF_SAMPLE_RAW;
  return attr;
}

struct perf_event_attr
ember_attr_heirs (void)
{
  struct perf_event_attr attr = dummy (true);

  attr.task = 1;
  return attr;
}

struct perf_event_attr
ember_attr_counter (const EmberSampling *sampling)
{
  return dummy (sampling->kernel);
}

struct perf_event_attr
ember_attr_ring (uint32_t wakeup_bytes)
{
  struct perf_event_attr attr = dummy (false);

  attr.watermark = 1;
  attr.wakeup_watermark = wakeup_bytes;
  return attr;
}

int
ember_attr_open (struct perf_event_attr *attr, pid_t tid, int cpu, int leader)
{
  for (struct perf_event_attr tried = *attr;;) {
    long fd = syscall (SYS_perf_event_open, &tried, tid, cpu, leader, PERF_FLAG_FD_CLOEXEC);

    if (fd >= 0) {
      *attr = tried;
      return (int) fd;
    }
    if (errno == EINVAL && (tried.read_format & PERF_FORMAT_LOST) != 0)
      tried.read_format &= ~(uint64_t) PERF_FORMAT_LOST; /* before Linux 6.0 */
    else if (errno == EINVAL && tried.build_id)
      tried.build_id = 0; /* before Linux 5.12 */
    else
      return -errno;
  }
}

int
ember_attr_read (const struct perf_event_attr *attr, int fd, EmberReading *reading)
{
  /* The count, the time, the losses; or for a group its size, the time, and then its leader's. */
  uint64_t words[2 + 2 * EMBER_MAX_SLOTS] = { 0 };
  bool is_group = (attr->read_format & PERF_FORMAT_GROUP) != 0;

  if (read (fd, words, sizeof words) < 0)
    return errno;
  *reading = (EmberReading){ words[is_group ? 2 : 0], words[1], 0 };
  if ((attr->read_format & PERF_FORMAT_LOST) != 0)
    reading->n_lost = words[is_group ? 3 : 2];
  return 0;
}

int
ember_attr_probe (const EmberSampling *sampling, pid_t tid, int cpu)
{
  struct perf_event_attr attr = ember_attr_samples (sampling);
  int fd = ember_attr_open (&attr, tid, cpu, -1);

  if (fd < 0)
    return -fd;
  close (fd);
  return 0;
}
