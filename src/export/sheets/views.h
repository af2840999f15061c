/* The views of a report: each turns an analysis into rows, heaviest first. */
#pragma once

#include "export/sheets/sheet.h"

typedef struct {
  EmberCallTree *tree;
  const EmberIdSet *functions; /* what --function named, or NULL */
  guint limit;                 /* the most rows to keep; 0 for all */
  guint64 min_total;           /* the tree leaves lighter nodes out */
  gboolean pools_wakers;       /* see ember_pool_wakers() */
} EmberViewRequest;

typedef EmberSheet *EmberView (const EmberViewRequest *request);

EmberView ember_view_functions;
EmberView ember_view_lines;
EmberView ember_view_processes;
EmberView ember_view_threads;
EmberView ember_view_cpus;

/* These take no functions. */
EmberView ember_view_tree;
EmberView ember_view_modules;

/* These need them. */
EmberView ember_view_callers;
EmberView ember_view_callees;
EmberView ember_view_hottest_lines;
