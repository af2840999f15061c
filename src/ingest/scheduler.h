/* Follows which thread is on which CPU, and writes the profile's slices, gaps and throttling.
 * Each @cpu must be one of the profile's, and times must not go backwards. */
#pragma once

#include "profile/profile.h"

typedef struct _EmberScheduler EmberScheduler;

/* With @per_cpu, each CPU has one sampling event; without, each thread has its own.
 * Unless the records @have_switches, it writes no slices: much may happen between two samples. */
EmberScheduler *ember_scheduler_new (EmberProfile *profile, gboolean per_cpu,
                                     gboolean have_switches);
void ember_scheduler_free (EmberScheduler *scheduler);

/* Adds it to the profile too. */
void ember_scheduler_add_cpu (EmberScheduler *scheduler, EmberCpu cpu);
gboolean ember_scheduler_has_cpu (const EmberScheduler *scheduler, guint32 cpu);

/* @thread, which is EMBER_NONE for idle, is running there now. Any record is such evidence: a
 * thread that was running when its events were enabled has no switch to say so. */
void ember_scheduler_see (EmberScheduler *scheduler, EmberCpu cpu, EmberThreadId thread,
                          gint64 time_ns);

/* Whatever was running there has left. */
void ember_scheduler_leave (EmberScheduler *scheduler, EmberCpu cpu, EmberSliceEnd end,
                            gint64 time_ns);

/* Nothing is known of @cpu from its last record until now. */
void ember_scheduler_lose (EmberScheduler *scheduler, EmberCpu cpu, guint64 n_lost, gint64 time_ns);

/* The kernel has begun to hold back samples there, or has ceased to. */
void ember_scheduler_throttle (EmberScheduler *scheduler, EmberCpu cpu, gboolean begins,
                               gint64 time_ns);

/* The time that the event which has just sampled on @cpu has run since it last did. */
guint64 ember_scheduler_take_run_time (EmberScheduler *scheduler, EmberCpu cpu);

/* Writes out the slices under way: at the end up to @time_ns, else only as far as they are sure. */
void ember_scheduler_flush (EmberScheduler *scheduler, gint64 time_ns, gboolean is_end);

/* Of all slices so far. */
guint64 ember_scheduler_get_running_ns (const EmberScheduler *scheduler);
