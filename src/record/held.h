/* What the recorder holds on to for naming, since it may be gone or out of reach afterwards. */
#pragma once

#include "binary/binary.h"
#include "profile/ids.h"

typedef enum {
  EMBER_HELD_BINARY,
  EMBER_HELD_KALLSYMS,
  EMBER_HELD_JIT_FILE, /* a perf map file or a jitdump */
  EMBER_HELD_ROOT,     /* of another mount namespace */
} EmberHeldKind;

typedef struct {
  EmberHeldKind kind;
  EmberModuleId module;
  EmberBinary *binary; /* or else: */
  int fd;
} EmberHeld;

/* Queues a copy of @held, which takes over its binary or descriptor; nothing if it has neither. */
void ember_held_push (GAsyncQueue *queue, EmberHeld held);
void ember_held_free (EmberHeld *held);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (EmberHeld, ember_held_free)
