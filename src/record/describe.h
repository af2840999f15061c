/* Private to this module. */
#pragma once

#include "profile/profile.h"
#include "record/plan.h"

/* Sets the properties that say what is recorded, how, when and on which kernel. */
void ember_describe_recording (EmberProfile *profile, const EmberRecordOptions *options,
                               const EmberPlan *plan);
