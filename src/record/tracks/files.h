/* Reading the small text files of /sys and /proc. */
#pragma once

#include <glib.h>

/* A descriptor to keep, or -1 with errno set. */
int ember_file_open (const char *folder, const char *name);

/* Reads it afresh, as far as fits, and ends the text. FALSE if there is none. */
gboolean ember_file_reread (int fd, char *text, gsize size);

gboolean ember_file_exists (const char *folder, const char *name);

/* Without the space around it; or NULL. */
char *ember_file_dup_text (const char *folder, const char *name);

/* The number that the file starts with, or @fallback. */
gint64 ember_file_read_number (const char *folder, const char *name, gint64 fallback);

/* The paths in @root/@folder whose names match the glob @pattern, in natural order. */
GPtrArray *ember_file_list (const char *root, const char *folder, const char *pattern);

/* The last part of @path, in place. */
const char *ember_file_get_name (const char *path);

/* The number that is word @index of @text, counted from 0. */
gboolean ember_parse_field (const char *text, guint index, gint64 *number);

/* The bytes in the line of @text that starts with @key, like "VmRSS:  12 kB"; or -1. */
gint64 ember_parse_kib (const char *text, const char *key);

/* A list like "0-3,8" as ascending guints. @text may be NULL. */
GArray *ember_parse_cpus (const char *text);

/* To the nearest multiple of @step. */
double ember_round_to (double value, double step);
