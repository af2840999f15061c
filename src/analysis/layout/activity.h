/* Who ran where and when, indexed so that measuring a lane costs what its bins cost, however many
 * slices lie under them. Building visits every slice, so it belongs on a worker. */
#pragma once

#include "analysis/layout/groups.h"
#include "analysis/query.h"

typedef enum {
  EMBER_LANE_ALL_CPUS,
  EMBER_LANE_CPU,          /* id: an index into the profile's cpus */
  EMBER_LANE_GROUP,        /* id: an index into the groups */
  EMBER_LANE_THREAD,       /* id: an EmberThreadId */
  EMBER_LANE_MORE_THREADS, /* folds the lesser threads of the group id; has no activity */
  EMBER_LANE_MORE_GROUPS,  /* folds the idle groups; has no activity */
} EmberLaneKind;

/* The channels of a thread's lane. In a group's lane only the first two mean anything. */
typedef enum {
  EMBER_STATE_RUNNING,
  EMBER_STATE_FILTERED, /* running, on a CPU that the query leaves out */
  EMBER_STATE_RUNNABLE, /* since it was preempted */
  EMBER_STATE_WAITING,  /* since it blocked */
  EMBER_N_STATES
} EmberThreadState;

/* The channels of a CPU's lane: the colours, then those again for threads that are filtered out. */
#define EMBER_N_CHANNELS (2 * EMBER_N_COLORS)

typedef struct {
  gint64 time_ns[EMBER_N_CHANNELS]; /* exact */
  EmberThreadId owner; /* on one CPU: who ran longest of the last few there; else EMBER_NONE */
} EmberBin;

/* Never changes, and any thread may read it. */
typedef struct {
  EmberProfile *profile;
  EmberQuery *query; /* only its processes, threads and CPUs matter */
  EmberGroups *groups;
  gboolean estimated; /* from samples, because the profile has no slices */
  struct _EmberActivityIndex *index;
} EmberActivity;

/* @earlier (optional) is of the same recording, and keeps the colours steady. */
EmberActivity *ember_activity_new (EmberProfile *profile, EmberQuery *query,
                                   const EmberActivity *earlier);
EmberActivity *ember_activity_ref (EmberActivity *activity);
void ember_activity_unref (EmberActivity *activity);

/* Whether building it anew from these would give the same. */
gboolean ember_activity_is_current (const EmberActivity *activity, const EmberProfile *profile,
                                    const EmberQuery *query);

/* A bin for each pixel, or fewer where a lane sums very many CPUs and each bin is dear. */
guint ember_activity_suggest_bins (const EmberActivity *activity, EmberLaneKind kind, guint32 id,
                                   guint n_pixels);

/* Fills @n_bins equal parts of a range. */
void ember_activity_measure (const EmberActivity *activity, EmberLaneKind kind, guint32 id,
                             gint64 from_ns, gint64 to_ns, EmberBin *bins, guint n_bins);

/* Sets the flag of each of those parts in which records of @cpu were lost; with EMBER_NO_CPU, of
 * any CPU. Returns how many were lost in the gaps that touch the range. @flags may be NULL. */
guint64 ember_gaps_mark (const EmberProfile *profile, EmberCpu cpu, gint64 from_ns, gint64 to_ns,
                         guint8 *flags, guint n_bins);

/* The time that a bin of such a lane spent running, filtered out or not. */
gint64 ember_bin_get_busy (const EmberBin *bin, EmberLaneKind kind);

/* Where bin @index of @n_bins starts; with @index = @n_bins, where the last ends. */
gint64 ember_bin_get_edge (gint64 from_ns, gint64 to_ns, guint index, guint n_bins);

gboolean ember_query_passes_thread (const EmberQuery *query, const EmberProfile *profile,
                                    EmberThreadId thread);
gboolean ember_query_passes_cpu (const EmberQuery *query, EmberCpu cpu);

/* By EmberCpu, EMBER_NO_CPU included: its index in the profile's cpus, or EMBER_NONE. */
guint32 *ember_profile_index_cpus (const EmberProfile *profile);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (EmberActivity, ember_activity_unref)
