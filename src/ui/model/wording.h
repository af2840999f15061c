/* The window's words for the parts of a profile. All are plain text. */
#pragma once

#include "analysis/call-tree.h"

char *ember_describe_process (const EmberProfile *profile, EmberProcessId process);
char *ember_describe_thread (const EmberProfile *profile, EmberThreadId thread);

/* What was recorded, or NULL. A command that was handed to the shell reads as it was typed. */
char *ember_describe_target (const EmberProfile *profile);

/* At most @room characters of @text, which is valid UTF-8: "the beg…he end". */
char *ember_cut_middle (const char *text, guint room);
/* Likewise for a function's name, which first loses its arguments and then its namespaces. */
char *ember_describe_name (const char *name, guint room);

/* One to a line, with whatever could disguise them spelt out. */
char *ember_describe_paths (const char *const *paths);

/* "9,804 samples" */
char *ember_describe_samples (guint64 n_samples);

/* "4.2 s · 4 CPUs · 9,804 samples" */
char *ember_describe_profile (const EmberProfile *profile);

/* "CPU" for a button, and "3.61 s of CPU time" for a sentence. */
const char *ember_metric_get_title (const EmberMetric *metric);
char *ember_describe_weight (const EmberMetric *metric, guint64 weight);

/* Whether @query leaves samples out, and @query without what does so. */
gboolean ember_query_is_filtered (const EmberQuery *query);
EmberQuery *ember_query_without_filters (const EmberQuery *query);
/* @query without any focus or drop. */
EmberQuery *ember_query_without_stack_filters (const EmberQuery *query);

EmberUnit ember_tree_get_unit (const EmberCallTree *tree);
