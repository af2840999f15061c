/* All that can be asked of a session, whether it runs in place or in the privileged helper.
 *
 * Requests and replies are fixed structs, one to a SOCK_SEQPACKET message, and a reply carries at
 * most one descriptor. The helper sends one reply unasked, to say that it has started. */
#pragma once

#include <stddef.h>
#include <stdint.h>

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

typedef enum {
  /* flags, frequency_hz → sample, n_rings, ring_bytes. Once, before all else. */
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
  /* From here on: those of counting without samples, which need no OPEN. */
  EMBER_OP_FIRST_COUNTING = 64,
} EmberOp;

typedef enum {
  EMBER_FLAG_KERNEL = 1 << 0,      /* OPEN: sample the kernel too */
  EMBER_FLAG_COPY_STACKS = 1 << 1, /* OPEN: as many bytes as the rings can afford */
  EMBER_FLAG_ON_EXEC = 1 << 2,     /* ATTACH: enable by itself when the process execs */
  EMBER_ALL_FLAGS = (1 << 3) - 1,
} EmberRequestFlags;

typedef struct {
  uint32_t version;
  uint32_t op;
  uint32_t flags;
  uint32_t frequency_hz;
  uint32_t ring;
  int32_t pid;
  uint64_t address;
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
  /* The sampling event, as far as it says how to read records. */
  struct {
    uint32_t type;
    uint32_t stack_bytes;
    uint64_t sample_type;
    uint64_t register_mask;
  } sample;
} EmberReply;

/* The helper's one argument, which polkit chooses the action by. */
const char *ember_grant_get_argument (EmberGrant grant);

/* These return 0 or an errno: EPIPE when the other side has gone. @fd is -1 for none. */
int ember_wire_send (int socket, const void *message, size_t size, int fd);
/* With no @fd, a message that brings a descriptor is refused. */
int ember_wire_receive (int socket, void *message, size_t size, int *fd);
