/* All that can be asked of a session, whether it runs in place or in the privileged helper.
 *
 * Requests and replies are fixed structs, one to a SOCK_SEQPACKET message, and a reply carries at
 * most one descriptor. The helper sends one reply unasked, to say that it has started. */
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#include "events/spec.h"

#define EMBER_WIRE_VERSION 1

#define EMBER_WIRE_MAX_FREQUENCY_HZ 100000
#define EMBER_WIRE_MAX_STACK_BYTES 65528
/* Copied even when following frame pointers, where the grant allows: the chain lacks the caller of
 * a leaf that makes no frame. */
#define EMBER_WIRE_TOP_STACK_BYTES 1024

/* What the helper was authorised for. Each includes those before it. */
typedef enum {
  EMBER_GRANT_OWN,
  EMBER_GRANT_SYSTEM,        /* every process, but no stack memory */
  EMBER_GRANT_SYSTEM_STACKS, /* every process */
  EMBER_N_GRANTS
} EmberGrant;

/* The events of a session. All but the first two are there only on request. */
typedef enum {
  EMBER_SLOT_SIDEBAND, /* first, so that it is enabled before the samples that need it */
  EMBER_SLOT_TIMER,    /* samples CPU time */
  EMBER_SLOT_SWITCHES,
  EMBER_SLOT_SOME_SWITCHES, /* these two stand in for it while waits are thinned */
  EMBER_SLOT_BRIEF_SWITCHES,
  EMBER_SLOT_WAKINGS, /* by the targets, with stacks */
  EMBER_SLOT_SOME_WAKINGS,
  EMBER_SLOT_ANY_WAKINGS, /* by anything, without */
  EMBER_SLOT_HEIRS,       /* the forks and exits that show whose those are */
  EMBER_SLOT_FIRST_CHOSEN,
} EmberSlotNumber;

#define EMBER_MAX_CHOSEN 24
#define EMBER_MAX_SLOTS (EMBER_SLOT_FIRST_CHOSEN + EMBER_MAX_CHOSEN + 1) /* and the handovers */

#define EMBER_WAKING_TRACEPOINT "sched:sched_waking"

typedef struct {
  uint64_t id;
  uint64_t slot;
} EmberWireId;

typedef enum {
  /* flags, frequency_hz → n_rings, ring_bytes. Once, before all else. */
  EMBER_OP_OPEN = 1,
  /* ring → cpu, and the descriptor to map. It is that of a dummy event which owns the ring, so its
   * holder can neither change what is sampled nor sample on after the session. */
  EMBER_OP_GET_RING,
  /* pid, flags. Opens events, disabled, on each of its threads and on all that they will start. */
  EMBER_OP_ATTACH,
  /* Opens events, disabled, on every CPU. */
  EMBER_OP_ATTACH_SYSTEM,
  EMBER_OP_ENABLE,
  EMBER_OP_DISABLE,
  /* ring → lost_samples, lost_others. ENOTSUP before Linux 6.0. */
  EMBER_OP_COUNT_LOST,
  /* → a descriptor for /proc/kallsyms */
  EMBER_OP_OPEN_KALLSYMS,
  /* pid → a descriptor for its /proc/PID/maps */
  EMBER_OP_OPEN_MAPS,
  /* pid, address → a descriptor for the ELF file that it has mapped there as code */
  EMBER_OP_OPEN_CODE,
  /* These four come before the first target. spec → slot */
  EMBER_OP_ADD_SAMPLED,
  /* spec, flags → slot. It is read with each sample of the timer. */
  EMBER_OP_ADD_COUNTER,
  /* → ring_bytes, of n_rings more rings, which are numbered after the others */
  EMBER_OP_ADD_SWITCHES,
  /* → wakee_offset. After the switches. */
  EMBER_OP_ADD_WAKINGS,
  /* slot → sample */
  EMBER_OP_GET_SLOT,
  /* → a descriptor for a file of EmberWireId */
  EMBER_OP_LIST_IDS,
  /* slot, which is the timer or a chosen one → reading, over all targets */
  EMBER_OP_READ_SLOT,
  /* flags */
  EMBER_OP_SET_PACE,
  /* → a descriptor for a file of the records of wakings since the last time, if there are any */
  EMBER_OP_TAKE_WAKINGS,
  /* → slot, which reads the timer's group at each switch. For the whole system, whose counters do
   * not follow threads. After the counters, and before the target. */
  EMBER_OP_ADD_HANDOVERS,
  /* tid. Takes the stacks of that thread's wakings, though not of those that it will start. */
  EMBER_OP_WATCH_WAKER,
  /* tid, or 0 for all, also those that came with a target */
  EMBER_OP_FORGET_WAKER,
  /* From here on: those of counting without samples, which need no OPEN. */
  EMBER_OP_FIRST_COUNTING = 64,
  /* spec, tid (-1: all), cpu (-1: any), EmberCountFlags, and the handles leader and ring, or 0
   * → handle. It starts disabled, and never samples. */
  EMBER_OP_OPEN_COUNTER = EMBER_OP_FIRST_COUNTING,
  /* cpu → handle, and a dummy event's descriptor, to be mapped before counters name it. */
  EMBER_OP_OPEN_COUNTER_RING,
  EMBER_OP_ENABLE_COUNTERS,
  EMBER_OP_DISABLE_COUNTERS,
  /* handle → count */
  EMBER_OP_READ_COUNTER,
  /* handle */
  EMBER_OP_CLOSE_COUNTER,
} EmberOp;

typedef enum {
  EMBER_COUNT_INHERIT = 1 << 0,      /* also in all that the thread starts */
  EMBER_COUNT_ON_EXEC = 1 << 1,      /* enabled by an exec, and by nothing else */
  EMBER_COUNT_AT_ONCE = 1 << 2,      /* enabled now */
  EMBER_COUNT_REPORT_EXITS = 1 << 3, /* each heir's count goes to the ring when it ends */
  EMBER_COUNT_REPORT_TASKS = 1 << 4, /* forks, names and exits go to the ring */
  EMBER_COUNT_ALL_FLAGS = (1 << 5) - 1,
} EmberCountFlags;

/* What the records in a counter's ring end with. */
#define EMBER_COUNT_SAMPLE_TYPE (PERF_SAMPLE_TID | PERF_SAMPLE_TIME)

/* As the kernel lays it out. */
typedef struct {
  uint64_t raw;
  uint64_t enabled_ns;
  uint64_t running_ns;
} EmberCount;

typedef enum {
  EMBER_FLAG_KERNEL = 1 << 0,      /* OPEN: sample the kernel too */
  EMBER_FLAG_COPY_STACKS = 1 << 1, /* OPEN: as many bytes as the rings can afford */
  EMBER_FLAG_ON_EXEC = 1 << 2,     /* ATTACH: enable by itself when the process execs */
  EMBER_FLAG_PER_CPU = 1 << 3,     /* ADD_COUNTER: the target will be the whole system */
  EMBER_FLAG_THINNED = 1 << 4,     /* SET_PACE: only some switches and wakings get whole stacks */
  EMBER_ALL_FLAGS = (1 << 5) - 1,
} EmberRequestFlags;

typedef struct {
  uint32_t version;
  uint32_t op;
  uint32_t flags;
  uint32_t frequency_hz;
  union {
    uint32_t ring;
    uint32_t slot;
  };
  int32_t pid;
  union {
    uint64_t address;
    uint64_t handle;
    uint64_t leader;
  };
  int32_t tid;
  int32_t cpu;
  EmberEventSpec spec;
} EmberRequest;

/* Where a request failed, which with the errno names the remedy. */
typedef enum {
  EMBER_STEP_REQUEST, /* it is malformed, or out of turn */
  EMBER_STEP_GRANT,   /* it is not authorised */
  EMBER_STEP_EVENT,   /* perf_event_open() */
  EMBER_STEP_RING,    /* locking memory for the rings */
  EMBER_STEP_FILE,    /* reading /proc or /sys */
} EmberStep;

typedef struct {
  uint32_t version;
  int32_t error; /* an errno, or 0 */
  uint32_t step;
  uint32_t cpu;
  uint32_t n_rings;
  uint32_t ring_bytes; /* of data, after the header page */
  uint64_t lost_samples;
  uint64_t lost_others;
  uint32_t slot;
  uint32_t wakee_offset;
  /* A slot's event, as far as it says how to read records. */
  struct {
    uint32_t type;
    uint32_t stack_bytes;
    uint64_t sample_type;
    uint64_t read_format;
    uint64_t register_mask;
    uint64_t period; /* 0 if samples give their own */
  } sample;
  struct {
    uint64_t count;
    uint64_t enabled_ns;
    uint64_t running_ns;
  } reading;
  uint64_t handle;
  EmberCount count;
} EmberReply;

/* The helper's one argument, which polkit chooses the action by. */
const char *ember_grant_get_argument (EmberGrant grant);

/* These return 0 or an errno: EPIPE when the other side has gone. @fd is -1 for none. */
int ember_wire_send (int socket, const void *message, size_t size, int fd);
/* With no @fd, a message that brings a descriptor is refused. */
int ember_wire_receive (int socket, void *message, size_t size, int *fd);

/* What is too long for a reply goes in a file that is only memory. NULL, with errno, on failure. */
FILE *ember_wire_begin_list (void);
/* Closes @list, and gives the descriptor to send. Returns 0 or an errno. */
int ember_wire_end_list (FILE *list, int *fd);
