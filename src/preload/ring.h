/* The memory that the recorder shares with the programs whose allocations it records: a header, and
 * a ring for each process. A process that is stopped or killed thus holds up no other. */
#pragma once

#include <stdatomic.h>
#include <stdint.h>

/* "FD INODE PID FD": the memory's descriptor and inode; then the recorder and its own descriptor,
 * for a program whose parent has closed the first. */
#define EMBER_HEAP_VARIABLE "EMBERLINE_HEAP"

#define EMBER_HEAP_VERSION 1
#define EMBER_HEAP_N_RINGS 1024
#define EMBER_HEAP_RING_WORDS (1U << 17)
#define EMBER_HEAP_RING_BYTES (EMBER_HEAP_RING_WORDS * sizeof (uint64_t))
/* The header takes the place of a ring before the first. */
#define EMBER_HEAP_RING_OFFSET(index) (((index) + 1) * EMBER_HEAP_RING_BYTES)

#define EMBER_HEAP_MAX_FRAMES 4096
#define EMBER_HEAP_STACK_BITS 16
#define EMBER_HEAP_N_STACKS (1U << EMBER_HEAP_STACK_BITS)

/* Positions count words, and wrap. */
typedef struct {
  _Alignas(64) _Atomic uint32_t head; /* moves only past whole records */
  _Atomic uint32_t is_waiting;        /* for the tail, which is a futex, to move */
  _Alignas(64) _Atomic uint32_t tail;
} EmberHeapCursors;

typedef struct {
  uint32_t version;
  /* A robust futex, which the kernel marks when the recorder dies. FUTEX_TID_MASK of it is not 0
   * for as long as the rings are read. */
  _Atomic uint32_t recorder;
  uint64_t pid_namespace;  /* the recorder's, by its inode */
  uint64_t interval_bytes; /* 0, or a smaller block is recorded with a chance of size ÷ this */

  _Alignas(64) _Atomic uint32_t bell; /* a futex that the recorder waits on */
  _Atomic uint32_t n_missed;          /* calls that could not be recorded */
  _Atomic uint32_t n_left_out;        /* processes that got no ring, or gave theirs up */

  /* Set by a process to its pid, and cleared by the recorder when that has ended. */
  _Alignas(64) _Atomic uint32_t is_taken[EMBER_HEAP_N_RINGS];
  EmberHeapCursors cursors[EMBER_HEAP_N_RINGS];
} EmberHeapHeader;

/* A record is three words: its tag, CLOCK_MONOTONIC in nanoseconds, and an address. */
#define EMBER_HEAP_RECORD_WORDS 3

typedef enum {
  EMBER_HEAP_HELLO = 1, /* the first in a ring; in place of the address stands the pid */
  EMBER_HEAP_BYPASSED,  /* the program has a malloc of its own */
  /* A fourth word has the size, shifted left past the number of a stack. Any frames follow, leaf
   * first: that number stands for them from now on. */
  EMBER_HEAP_ALLOCATE,
  EMBER_HEAP_RELEASE,
  EMBER_HEAP_RESIZE,  /* a release that the thread may take back */
  EMBER_HEAP_RESTORE, /* it does: realloc has failed */
} EmberHeapKind;

/* How a stack ends. */
typedef enum {
  EMBER_HEAP_ROOT,
  EMBER_HEAP_NO_RULE,
  EMBER_HEAP_BAD_FRAME,
  EMBER_HEAP_TOO_DEEP,
  EMBER_HEAP_N_ENDS
} EmberHeapEnd;

typedef union {
  struct {
    uint8_t kind;
    uint8_t end;
    uint16_t n_frames;
    int32_t tid;
  };
  uint64_t word;
} EmberHeapTag;
