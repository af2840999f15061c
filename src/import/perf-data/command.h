/* What perf was told to record, from its own command line. */
#pragma once

#include <glib.h>

/* The strings are those of the command line. */
typedef struct {
  char **workload;      /* the program and its arguments, or NULL */
  const char *attached; /* the processes or threads, separated by commas; or NULL */
  gboolean all_cpus;
  gboolean some_cpus;  /* only those that it lists */
  gboolean some_tasks; /* those of a user or a cgroup, or those attached to */
} EmberPerfCommand;

/* @words may be NULL. */
EmberPerfCommand ember_perf_command_parse (char **words);
