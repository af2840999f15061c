/* From the names that linkers see to the names that programmers write. */
#pragma once

#include <glib.h>

/* Whether @symbol has the form of a C++ or Rust name. */
gboolean ember_symbol_is_mangled (const char *symbol);

/* The length of @symbol without its version ("@GLIBC_2.2.5"), and without the suffixes that
 * compilers give to parts and copies of a function (".cold", ".isra.0"). */
gsize ember_symbol_get_stem_length (const char *symbol);

/* The stem of @symbol, demangled if it can be; never NULL. C++ names have their scope and
 * parameters, but no return type or ABI tag. Rust names have no hash. */
char *ember_demangle (const char *symbol);

/* Orders the aliases of one function: the lower, the likelier that a programmer calls it so. */
guint ember_symbol_count_underscores (const char *symbol);
