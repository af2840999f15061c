/* A snapshot of a long recording holds only the rows of its most recent part. */
#pragma once

#include "profile/profile.h"

#define EMBER_DIAGNOSTIC_RECENT_FROM "recent_from_ns"

/* Where that part begins; 0 in a profile that has everything. */
static inline gint64
ember_profile_get_start_ns (const EmberProfile *profile)
{
  guint64 from_ns =
      profile->complete ? 0 : ember_profile_get_diagnostic (profile, EMBER_DIAGNOSTIC_RECENT_FROM);

  return (gint64) MIN (from_ns, (guint64) profile->duration_ns);
}
