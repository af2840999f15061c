/* What a profile notes when it was made of another tool's file. It is kept in a capture too. */
#pragma once

#include "profile/profile.h"

#define EMBER_PROPERTY_IMPORTED_FROM "imported_from" /* the name of the format */

/* As EMBER_PROPERTY_UNWIND: only the sampled functions were recorded. */
#define EMBER_UNWIND_NONE_NAME "none"

/* With a metric's name after it: how many samples without times have no row of their own, because
 * they were added to an earlier row with the same thread and stack. */
#define EMBER_DIAGNOSTIC_MERGED_PREFIX "merged_samples:"

/* The pid or tid of a process or thread whose number the file does not give. */
#define EMBER_NO_PID (-1)

/* Whether another tool made the stacks. Then it is not known whether they reach their roots, why
 * one is cut or a frame has no name, nor whether samples were lost. */
static inline gboolean
ember_profile_is_second_hand (const EmberProfile *profile)
{
  const char *format = ember_profile_get_property (profile, EMBER_PROPERTY_IMPORTED_FROM);

  return format != NULL && !g_str_equal (format, "perf-data");
}
