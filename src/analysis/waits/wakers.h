/* Who ended the waits of a query, and what they were doing meanwhile. */
#pragma once

#include "analysis/call-tree.h"

typedef enum {
  EMBER_WAKER_UNKNOWN,   /* not recorded */
  EMBER_WAKER_THREAD,    /* who: an EmberThreadId */
  EMBER_WAKER_OUTSIDER,  /* who: one of the profile's outsiders, or EMBER_NONE */
  EMBER_WAKER_INTERRUPT, /* a timer or a device, as the kind of wait suggests */
  EMBER_WAKER_NOBODY,    /* the wait had not ended */
  EMBER_WAKER_HOLDER, /* who: the EmberThreadId that had the CPU for which a thread was runnable */
  EMBER_WAKER_NO_HOLDER, /* no recorded thread had that CPU */
} EmberWakerKind;

/* What a waker did during the waits that it ended. */
typedef struct {
  gboolean running;
  EmberWaitKind kind;       /* unless running */
  EmberFunctionId function; /* where; if running, where mostly, or EMBER_NONE without samples */
  guint64 time_ns;          /* counts once for each wait at that time, as the row's does */
} EmberPastime;

#define EMBER_MAX_ACTIVITIES 3

/* Functions are chosen as ember_wait_kinds_get_function() does. */
typedef struct {
  EmberFunctionId function; /* that waited */
  EmberWaitKind kind;
  EmberWakerKind by;
  guint32 who;
  guint n_pooled; /* the threads that it stands for, after ember_pool_wakers(); or 0 */
  EmberFunctionId waker_function; /* at the wake, or EMBER_NONE */
  guint64 time_ns;
  EmberPastime activities[EMBER_MAX_ACTIVITIES]; /* longest first */
  guint n_activities;

  /* Where the waker had only queued for the same lock: the thread that most held that queue up, and
   * what it mostly did meanwhile. Or else EMBER_NONE. */
  EmberThreadId head;
  EmberPastime head_activity;
} EmberWakerRow;

static inline gboolean
ember_waker_row_has_thread (const EmberWakerRow *row)
{
  return row->by == EMBER_WAKER_THREAD || row->by == EMBER_WAKER_HOLDER;
}

/* The one row that a @row of the profile's waits would make, short of what takes a search: the
 * activities, and the holder of a CPU. */
EmberWakerRow ember_waker_row_for_wait (const EmberWaitKinds *kinds, gsize row);

/* EmberWakerRows, longest first, whose times add up to the waits that pass the filters and
 * transforms of @tree, whatever its metric. With @functions, only the waits that have one of them
 * on the stack. The work is kept in proportion to the profile, so in a huge one the lightest rows
 * may lack activities and holders. Empty without waits, or when cancelled. */
GArray *ember_find_wakers (const EmberCallTree *tree, const EmberIdSet *functions,
                           GCancellable *cancellable);
