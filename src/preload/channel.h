/* This process's end of its ring. A child of fork() starts without one, and takes its own.
 * No function here is a cancellation point; all may change errno. */
#pragma once

#include <stdbool.h>

#include "preload/ring.h"

/* Finds the recorder's memory, or returns NULL. Once, before the rest. */
EmberHeapHeader *ember_channel_open (void);

/* Private memory that is all zeros again in a child of fork(), or NULL. */
void *ember_channel_map_unshared (uint64_t size);

/* Whether records are wanted, and whether there have been any. */
bool ember_channel_is_open (void);
bool ember_channel_has_ring (void);

/* FALSE after vfork() or a bare clone(), when it is not known whose heap the thread is using. */
bool ember_channel_is_own_thread (void);

/* The order in which threads get the lock is that of the process's records. FALSE if there can be
 * no record. */
bool ember_channel_lock (void);
void ember_channel_unlock (void);

typedef struct {
  uint64_t *ring; /* NULL if the recorder has gone */
  uint32_t position;
} EmberRoom;

/* Under the lock: waits for room for a record, and for @n_more words after its three. Returns where
 * those go. */
EmberRoom ember_channel_reserve (uint32_t n_more);

/* Then makes the record, with the calling thread and the time. */
void ember_channel_publish (EmberHeapTag tag, uint64_t address, uint32_t n_more);

/* All of that, for a record of three words. */
void ember_channel_send (EmberHeapKind kind, uint64_t address);
