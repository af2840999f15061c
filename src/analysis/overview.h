/* What a whole profile comes to, in a sentence or two. */
#pragma once

#include "analysis/call-tree.h"
#include "analysis/waits/holdups.h"

/* The texts are translated and plain. */
typedef struct {
  EmberProfile *profile;
  char *text; /* "The threads waited 93.0% of the time, mostly for a lock in “commit”." */
  char *note; /* what that figure leaves out, or NULL */
  EmberHoldups holdups; /* the figures behind them; all 0 where they say nothing of waits */

  /* Where to look. */
  EmberMetricId metric;
  EmberFunctionId function; /* or EMBER_NONE */
} EmberOverview;

/* NULL for a profile that holds nothing. It visits every sample. */
EmberOverview *ember_overview_new (EmberProfile *profile);
/* The same, from the tree that @analyzer has or will need for @grouping. */
EmberOverview *ember_overview_new_with (EmberAnalyzer *analyzer, EmberGrouping grouping);
void ember_overview_free (EmberOverview *overview);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (EmberOverview, ember_overview_free)
