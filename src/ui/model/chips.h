/* The ways in which a query differs from the plain one, in words. */
#pragma once

#include "analysis/query.h"

typedef struct {
  char *text;    /* short enough for a chip */
  char *purpose; /* "Remove the filter CPU 1" */
  char *tooltip;
  EmberQuery *without;
} EmberChip;

/* EmberChips: the filters, then the transforms in the order in which they apply. */
GArray *ember_list_chips (const EmberProfile *profile, const EmberQuery *query);
