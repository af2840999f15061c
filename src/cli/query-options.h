/* The options that make a query. */
#pragma once

#include "analysis/functions.h"

/* All zeros is no option given. */
typedef struct {
  char *metric;
  char *from;
  char *to;
  GStrv processes;
  GStrv threads;
  GStrv cpus;
  GArray *transforms; /* EmberTransforms in the order given, with their names as typed */
  gboolean invert;
} EmberQueryOptions;

/* For one set of options at a time. */
void ember_query_options_add (EmberQueryOptions *options, GOptionContext *context);
void ember_query_options_clear (EmberQueryOptions *options);
gboolean ember_query_options_given (const EmberQueryOptions *options);

/* Finds wrong usage, before the time is spent to open a file. */
gboolean ember_query_options_check (const EmberQueryOptions *options, GError **error);

/* A filter that matches nothing in @profile is an error that lists what there is. */
EmberQuery *ember_query_options_resolve (const EmberQueryOptions *options, EmberProfile *profile,
                                         GError **error);

/* The EmberFunctionIds, ascending, that @name means, or such an error. */
GArray *ember_resolve_function (EmberCallTree *tree, const char *name, GError **error);
/* Says on standard error that @name means several functions, if it does. */
void ember_mention_namesakes (const char *name, guint n_functions);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (EmberQueryOptions, ember_query_options_clear)
