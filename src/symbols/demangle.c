#include "symbols/demangle.h"

#include <setjmp.h>
#include <string.h>

/* Or libiberty declares a basename() that clashes with libc's. */
#define HAVE_DECL_BASENAME 1
#include <libiberty/demangle.h>

#include "symbols/deadline.h"

/* The C++ demangler takes stack in proportion to its input. Its own limit, 1024 bytes, is one that
 * ordinary templates exceed. */
#define MAX_SYMBOL_LENGTH 4096
/* Back references let a short symbol stand for an exponentially long name. */
#define MAX_NAME_LENGTH 65536

typedef int (*Demangler) (const char *symbol, int options, demangle_callbackref emit, void *data);

typedef struct {
  Demangler demangler;
  const char *symbol;
  int options;
  GString *name;
  gboolean is_whole;
  jmp_buf too_long;
} Output;

gboolean
ember_symbol_is_mangled (const char *symbol)
{
  return symbol[0] == '_' &&
         (symbol[1] == 'Z' || (symbol[1] == 'R' && g_ascii_isupper (symbol[2])));
}

guint
ember_symbol_count_underscores (const char *symbol)
{
  return ember_symbol_is_mangled (symbol) ? 0 : (guint) strspn (symbol, "_");
}

/* Where the suffix at the end of the first @length bytes starts; @length if there is none. */
static gsize
find_suffix (const char *symbol, gsize length)
{
  static const char *const suffixes[] = {
    ".cold", ".part",   ".isra",   ".constprop",   ".lto_priv", ".localalias",
    ".llvm", ".__uniq", ".__part", ".specialized", ".argprom",  ".clone",
  };
  gsize end = length;

  while (end > 0 && g_ascii_isdigit (symbol[end - 1]))
    end--;
  end = end < length && end > 0 && symbol[end - 1] == '.' ? end - 1 : length;

  const char *dot = memrchr (symbol, '.', end);
  if (dot == NULL || dot == symbol)
    return length;

  gsize start = (gsize) (dot - symbol);
  for (gsize i = 0; i < G_N_ELEMENTS (suffixes); i++)
    if (strlen (suffixes[i]) == end - start && memcmp (dot, suffixes[i], end - start) == 0)
      return start;
  return length;
}

gsize
ember_symbol_get_stem_length (const char *symbol)
{
  gsize length = symbol[0] == '@' ? strlen (symbol) : strcspn (symbol, "@");

  for (gsize shorter; (shorter = find_suffix (symbol, length)) < length;)
    length = shorter;
  return length;
}

static void
append_output (const char *text, size_t length, void *data)
{
  Output *output = data;

  if (output->name->len + length > MAX_NAME_LENGTH)
    longjmp (output->too_long, 1);
  g_string_append_len (output->name, text, (gssize) length);
}

static void
demangle (gpointer data)
{
  Output *output = data;

  if (setjmp (output->too_long) == 0)
    output->is_whole =
        output->demangler (output->symbol, output->options, append_output, output) != 0;
}

/* libiberty can work for years on a few dozen bytes, and print nothing meanwhile: on the lifetimes
 * that a Rust type binds, and in C++ on the search for a pack and on conversion operators. */
static gboolean
may_be_endless (Demangler demangler, const char *symbol)
{
  static const char *const in_rust[] = { "FG", "DG", NULL };
  static const char *const in_cplusplus[] = { "Dp", "sp", "sZ", "sP", "cv", NULL };
  gboolean is_rust = demangler == rust_demangle_callback;

  for (const char *const *code = is_rust ? in_rust : in_cplusplus; *code != NULL; code++)
    if (strstr (symbol, *code) != NULL)
      return TRUE;
  return FALSE;
}

static gboolean
run_demangler (Demangler demangler, const char *symbol, int options, GString *name)
{
  Output output = { demangler, symbol, options, .name = g_string_truncate (name, 0) };

  if (!may_be_endless (demangler, symbol))
    demangle (&output);
  else if (!ember_run_with_deadline (demangle, &output))
    return FALSE;
  return output.is_whole && name->len > 0;
}

static void
remove_abi_tags (GString *name)
{
  const char *start, *end;

  while ((start = strstr (name->str, "[abi:")) != NULL && (end = strchr (start, ']')) != NULL)
    g_string_erase (name, start - name->str, end + 1 - start);
}

char *
ember_demangle (const char *symbol)
{
  gsize length = ember_symbol_get_stem_length (symbol);
  g_autofree char *stem = g_strndup (symbol, length);

  if (!ember_symbol_is_mangled (stem) || length > MAX_SYMBOL_LENGTH)
    return g_steal_pointer (&stem);

  /* Rust first: its legacy names are valid C++ too. */
  g_autoptr (GString) name = g_string_new (NULL);
  if (!run_demangler (rust_demangle_callback, stem, DMGL_NO_OPTS, name) &&
      !run_demangler (cplus_demangle_v3_callback, stem,
                      DMGL_PARAMS | DMGL_ANSI | DMGL_RET_DROP | DMGL_NO_RECURSE_LIMIT, name))
    return g_steal_pointer (&stem);
  remove_abi_tags (name);
  return g_string_free (g_steal_pointer (&name), FALSE);
}
