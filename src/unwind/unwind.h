/* Registers and stack bytes in, addresses out. Nothing here is shared between threads. */
#pragma once

#include "binary/binary.h"

typedef enum {
  EMBER_ARCH_X86_64,
  EMBER_ARCH_X86,
  EMBER_ARCH_ARM64,
} EmberArch;

/* The unwind rules of one binary, read on first use and cached per offset. */
typedef struct _EmberUnwindTable EmberUnwindTable;

EmberUnwindTable *ember_unwind_table_new (EmberBinary *binary);
void ember_unwind_table_free (EmberUnwindTable *table);

/* An executable mapping of the sampled process. */
typedef struct {
  guint64 start;
  guint64 end;
  guint64 file_offset;     /* of start */
  EmberUnwindTable *table; /* NULL where there is no file, or it could not be read */
  gboolean anonymous;      /* there is no file: JIT code */
} EmberCodeRange;

/* The range that holds @address, or NULL. It must stay valid until the frames have been used. */
typedef const EmberCodeRange *(*EmberFindCode) (gpointer data, guint64 address);

/* A copy of at most this size only supplements the chain, with the caller of a leaf that has made
 * no frame. A cut is then blamed on the frame pointers, and not on the copy. */
#define EMBER_UNWIND_FP_STACK_SIZE 1024

/* What the kernel took from one thread at one moment. All of it is untrusted. */
typedef struct {
  EmberArch arch;
  guint64 register_mask;    /* perf's register numbers; 0 if none were taken */
  const guint64 *registers; /* one value for each bit of the mask */
  const guint8 *stack;      /* from the stack pointer upwards */
  gsize stack_size;         /* the valid bytes */
  gsize stack_limit;        /* the room for them in the record; 0 if none was asked for */
  const guint64 *chain;     /* the user part of the kernel's frame-pointer walk, the pc first */
  gsize chain_length;
  gboolean chain_full; /* the kernel stopped at its limit of frames */
} EmberUnwindInput;

typedef struct {
  guint64 address;             /* the pc itself, or a return address less one */
  const EmberCodeRange *range; /* NULL only for a leaf outside every mapping */
} EmberUnwindFrame;

typedef enum {
  EMBER_UNWIND_ROOT,        /* the stack is whole */
  EMBER_UNWIND_COPY_ENDED,  /* the stack is larger than the copy */
  EMBER_UNWIND_COPY_GAP,    /* the copy met an untouched page, or the rest is on another stack */
  EMBER_UNWIND_NO_RULE,     /* code with neither unwind rules nor a frame pointer */
  EMBER_UNWIND_NO_FILE,     /* the code's file is unknown or unreadable */
  EMBER_UNWIND_BAD_FRAME,   /* a rule led to something that is no return address */
  EMBER_UNWIND_TOO_DEEP,    /* more frames than fit, or than the kernel follows */
  EMBER_UNWIND_CHAIN_BROKE, /* by frame pointers alone, and this function keeps none */
} EmberUnwindStop;

/* Fills @frames, leaf first, with frames that are certain, and says why there are no more. */
EmberUnwindStop ember_unwind (const EmberUnwindInput *input, EmberFindCode find_code, gpointer data,
                              EmberUnwindFrame *frames, gsize max_frames, gsize *n_frames);

/* Whether its file shows that nothing but start-up code can have called @frame. @is_caller says
 * that it is not the leaf. */
gboolean ember_unwind_is_outermost (const EmberUnwindFrame *frame, gboolean is_caller);
