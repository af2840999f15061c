/* Additions within one version of the format. Private to this module.
 * docs/capture-format.md says what an unknown value counts as. */
#pragma once

#include "profile/profile.h"

/* Whether the file uses additions that came after this reader, once its properties are loaded. Then
 * an unknown value is replaced; otherwise it is damage. */
gboolean ember_revision_is_later (const EmberProfile *profile);

/* These replace unknown values, if so, in rows that have been loaded but not yet checked. */
void ember_revision_adapt_frames (EmberProfile *profile);
void ember_revision_adapt_waits (const EmberProfile *profile, EmberSeries *series);
void ember_revision_adapt_slices (EmberProfile *profile);

/* Warns, if so. What is left of the profile is then of this reader's revision, should it be saved.
 */
void ember_revision_finish (EmberProfile *profile);
