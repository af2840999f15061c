/* Makes tracks of Sysprof's counters, and marks of its marks and logs. The frames' times must be
 * the profile's. */
#pragma once

#include "import/sysprof/frame.h"
#include "profile/profile.h"

typedef struct _EmberSysprofTimeline EmberSysprofTimeline;

EmberSysprofTimeline *ember_sysprof_timeline_new (EmberProfile *profile);
void ember_sysprof_timeline_free (EmberSysprofTimeline *timeline);

/* A counter that is defined again starts another track. Values without a counter are skipped. */
void ember_sysprof_timeline_define (EmberSysprofTimeline *timeline, const EmberSysprofFrame *frame);
void ember_sysprof_timeline_set (EmberSysprofTimeline *timeline, const EmberSysprofFrame *frame);

/* A mark or a log. @process may be EMBER_NONE. */
void ember_sysprof_timeline_mark (EmberSysprofTimeline *timeline, const EmberSysprofFrame *frame,
                                  EmberProcessId process);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (EmberSysprofTimeline, ember_sysprof_timeline_free)
