/* What several subcommands say about a profile. */
#pragma once

#include <stdio.h>

#include "analysis/quality.h"

/* For the end of a recording: the total, the top @n_functions functions, the line on quality, the
 * overview, the flaws that matter and the profile's warnings, these two on standard error. @profile
 * is frozen and named. */
void ember_print_summary (EmberProfile *profile, const char *path, guint n_functions, FILE *out);

/* An empty line, the opening summary, and the command that says more of the capture at @path. */
void ember_print_overview (EmberProfile *profile, const char *path, FILE *out);

/* "cpu: 370 ms in 369 samples, 37.0% of the capture’s 1.00 s" */
void ember_print_denominator (const EmberCallTree *tree, FILE *out);

/* "parse: self 10 ms (1.0%), total 370 ms (37.0%)"; several @functions go by @name. */
void ember_print_function_costs (const EmberCallTree *tree, const char *name,
                                 const EmberIdSet *functions, FILE *out);

/* The profile's warnings, then each flaw with its cause and remedy; only those that touch a good
 * part of the cost unless @all. */
void ember_print_flaws (const EmberProfile *profile, const EmberQuality *quality, gboolean all,
                        FILE *out);

/* On standard error, briefly: all that makes the figures of @tree less than they seem. */
void ember_warn_about_quality (const EmberCallTree *tree);
