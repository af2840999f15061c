/* An input can name any path. So that a run touches no file of the machine and depends on none, the
 * linker sends the product's calls that take a path through own-files.c, where a folder of the
 * fuzzer's own stands in for "/". */
#pragma once

#include <glib.h>

/* Makes the folder, which goes at exit. */
void fuzz_enter_own_root (void);

/* Makes or replaces the file that the product sees at @path. A @size of -1 is that of the text. */
void fuzz_put_file (const char *path, gconstpointer bytes, gssize size);

/* The true name of @path, for g_free(). */
char *fuzz_get_own_path (const char *path);
