/* The rows of the timeline, and what choosing one does to a query. */
#pragma once

#include "analysis/layout/activity.h"
#include "analysis/layout/mark-rows.h"

typedef enum {
  EMBER_PART_CPUS,
  EMBER_PART_MARKS,
  EMBER_PART_THREADS,
  EMBER_PART_PLOTS,
} EmberLanePart;

typedef struct {
  EmberLaneKind kind;
  EmberLanePart part;
  guint32 id;
  guint64 key;    /* never 0, and the same for this lane in later profiles of the recording */
  guint32 n_more; /* how many threads, processes, groups, rows or plots it folds */
  guint8 level;   /* 1 under a heading */
  guint8 foldable;
  guint8 unfolded;
} EmberLane;

static inline gboolean
ember_lane_is_of_cpus (const EmberLane *lane)
{
  return lane->kind == EMBER_LANE_CPU || lane->kind == EMBER_LANE_ALL_CPUS;
}

static inline gboolean
ember_lane_has_activity (const EmberLane *lane)
{
  return lane->kind <= EMBER_LANE_THREAD;
}

static inline gboolean
ember_lane_is_only_a_fold (const EmberLane *lane)
{
  return lane->kind >= EMBER_LANE_MORE_THREADS;
}

/* Or NULL. */
static inline const EmberPlot *
ember_lane_get_plot (const EmberLane *lane, const EmberActivity *activity)
{
  return lane->kind == EMBER_LANE_TRACK  ? activity->tracks->pdata[lane->id]
         : lane->kind == EMBER_LANE_RATE ? activity->rates->pdata[lane->id]
                                         : NULL;
}

/* Or NULL. */
static inline const EmberMarkRow *
ember_lane_get_marks (const EmberLane *lane, const EmberActivity *activity)
{
  return lane->kind == EMBER_LANE_MARKS
             ? &g_array_index (activity->mark_rows, EmberMarkRow, lane->id)
             : NULL;
}

/* The lane's one CPU or EMBER_NO_CPU, and its one thread or EMBER_NONE. */
EmberCpu ember_lane_get_cpu (const EmberLane *lane, const EmberActivity *activity);
EmberThreadId ember_lane_get_thread (const EmberLane *lane, const EmberActivity *activity);

/* Which lanes were folded or unfolded by hand. Free it with g_hash_table_unref(). */
GHashTable *ember_folds_new (void);
void ember_folds_toggle (GHashTable *folds, const EmberLane *lane);

/* EmberLanes, from the top: CPUs, marks, groups with their threads and memory, other plots. A group
 * of one thread is one lane. At first the idle threads and groups are folded, and so are groups of
 * many processes and the tracks of the machine. */
GArray *ember_lanes_list (const EmberActivity *activity, GHashTable *folds);

typedef enum {
  EMBER_LANE_PLAIN,    /* no filter is about such lanes, or only part of it passes */
  EMBER_LANE_CHOSEN,   /* a filter names all of it */
  EMBER_LANE_EXCLUDED, /* nothing in it passes */
} EmberLaneStanding;

EmberLaneStanding ember_lane_get_standing (const EmberLane *lane, const EmberActivity *activity,
                                           const EmberQuery *query);

/* @query, filtered to @lane alone; or to no lane, if that is how it was already. With @add, the
 * lane joins those of its sort that are chosen, or leaves them. Threads and processes are one sort:
 * their filters would intersect, so the result uses only one of the two. */
EmberQuery *ember_lane_choose (const EmberLane *lane, const EmberActivity *activity,
                               const EmberQuery *query, gboolean add);
