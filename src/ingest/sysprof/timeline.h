/* Makes tracks of Sysprof's counters, and marks of its marks and logs. The frames' times must be
 * the profile's. */
#pragma once

#include "ingest/sysprof/frame.h"
#include "profile/profile.h"

typedef struct _EmberSysprofTimeline EmberSysprofTimeline;

EmberSysprofTimeline *ember_sysprof_timeline_new (EmberProfile *profile);
void ember_sysprof_timeline_free (EmberSysprofTimeline *timeline);

/* Each thread of a program numbers its counters for itself, but may also set those of another,
 * where the number leaves no doubt. */
typedef struct {
  EmberProcessId process; /* or EMBER_NONE */
  guint32 ring;
} EmberSysprofScope;

/* In a file, the numbers are unique. */
#define EMBER_SYSPROF_FILE_SCOPE ((EmberSysprofScope){ EMBER_NONE, 0 })

/* A counter that is defined again starts another track. Values without a counter are skipped. */
void ember_sysprof_timeline_define (EmberSysprofTimeline *timeline, const EmberSysprofFrame *frame,
                                    EmberSysprofScope scope);
void ember_sysprof_timeline_set (EmberSysprofTimeline *timeline, const EmberSysprofFrame *frame,
                                 EmberSysprofScope scope);

/* A mark or a log. @process may be EMBER_NONE. */
void ember_sysprof_timeline_mark (EmberSysprofTimeline *timeline, const EmberSysprofFrame *frame,
                                  EmberProcessId process);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (EmberSysprofTimeline, ember_sysprof_timeline_free)
