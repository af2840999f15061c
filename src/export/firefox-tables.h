/* The tables that all threads of a Firefox profile share. Private to this module. */
#pragma once

#include <stdio.h>

#include "profile/profile.h"

/* Prints the key and opens the list of a column of JSON: ,"key":[ */
void ember_firefox_begin_column (FILE *out, const char *key);
/* A whole column that has the JSON @value in each of its @n rows. */
void ember_firefox_fill_column (FILE *out, const char *key, const char *value, gsize n);

/* Writes the members "libs" and "shared". Strings 0 to @n_strings - 1 are @strings, and a category
 * is an EmberOrigin. Returns the row of the stack table by EmberStackId: free it with g_free(). */
guint32 *ember_firefox_write_tables (const EmberProfile *profile, const char *const *strings,
                                     guint n_strings, FILE *out);
