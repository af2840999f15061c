#include "symbols/kallsyms.h"

#include <string.h>

#include "symbols/demangle.h"
#include "symbols/lines.h"
#include "symbols/ranges.h"

/* The list has no sizes, so a function ends at the next symbol. Past these bounds lies code that
 * the list does not know. */
#define MAX_FUNCTION_SIZE (128 << 10)
#define MAX_LAST_FUNCTION_SIZE (4 << 10)

typedef struct {
  const char *name;   /* NULL if it only ends the function before it */
  const char *module; /* "[ext4]", or NULL */
  gboolean global;
} Symbol;

/* Few of the symbols are ever asked for, so only their addresses are parsed up front. */
struct _EmberKallsyms {
  GString *texts;     /* "t ext4_read", and then its module or nothing; each ends in NUL */
  EmberRanges starts; /* values are offsets in texts */
};

static gboolean
is_marker (const char *name)
{
  static const char *const markers[] = {
    "_text", "_stext", "_etext", "_sinittext", "_einittext", NULL,
  };

  if (name[0] != '_' || strstr (name, "text") == NULL)
    return name[0] == '$';
  return g_strv_contains (markers, name) || strstr (name, "text_start") != NULL ||
         strstr (name, "text_end") != NULL;
}

/* "ffffffffc0001000 t ext4_read\t[ext4]" */
static void
read_line (char *line, gpointer data)
{
  EmberKallsyms *kallsyms = data;
  GString *texts = kallsyms->texts;
  gsize start = texts->len;
  guint64 address;

  if (!ember_take_hex (&line, &address) || address == 0 || line[0] == '\0' || line[1] != ' ' ||
      start > G_MAXINT32)
    return;

  gsize length = strlen (line);
  char *copy = memcpy (g_string_set_size (texts, start + length + 2)->str + start, line, length);
  char *tab = memchr (line + 2, '\t', length - 2);

  copy[length] = copy[length + 1] = '\0';
  if (tab != NULL)
    copy[tab - line] = '\0';
  ember_ranges_add (&kallsyms->starts, address, address + 1, (guint32) start);
}

EmberKallsyms *
ember_kallsyms_read (int fd)
{
  EmberKallsyms *kallsyms = g_new0 (EmberKallsyms, 1);
  guint64 offset = 0;

  kallsyms->texts = g_string_sized_new (1 << 20);
  ember_read_lines (fd, &offset, read_line, kallsyms);
  ember_ranges_sort (&kallsyms->starts);
  if (kallsyms->starts.len == 0)
    g_clear_pointer (&kallsyms, ember_kallsyms_free);
  return kallsyms;
}

void
ember_kallsyms_free (EmberKallsyms *kallsyms)
{
  g_string_free (kallsyms->texts, TRUE);
  ember_ranges_clear (&kallsyms->starts);
  g_free (kallsyms);
}

static Symbol
symbol_of (const EmberKallsyms *kallsyms, const EmberRange *range)
{
  const char *text = kallsyms->texts->str + range->value;
  const char *name = text + 2, *module = name + strlen (name) + 1;
  gboolean is_function = strchr ("tTwW", text[0]) != NULL && name[0] != '\0' && !is_marker (name);

  return (Symbol){ is_function ? name : NULL, module[0] != '\0' ? module : NULL,
                   g_ascii_isupper (text[0]) };
}

static gboolean
is_better (const Symbol *a, const Symbol *b)
{
  if (a->name == NULL || b->name == NULL)
    return a->name != NULL;

  guint a_underscores = ember_symbol_count_underscores (a->name);
  guint b_underscores = ember_symbol_count_underscores (b->name);
  if (a_underscores != b_underscores)
    return a_underscores < b_underscores;
  return a->global != b->global ? a->global : strlen (a->name) <= strlen (b->name);
}

EmberFunctionId
ember_kallsyms_find (const EmberKallsyms *kallsyms, guint64 address, const EmberSink *sink)
{
  const EmberRanges *starts = &kallsyms->starts;
  const EmberRange *last = ember_ranges_find_before (starts, address);

  if (last == NULL)
    return EMBER_NONE;

  Symbol best = symbol_of (kallsyms, last);
  for (const EmberRange *alias = last;
       (alias = ember_ranges_find_next (starts, last->start, alias));) {
    Symbol other = symbol_of (kallsyms, alias);

    if (is_better (&other, &best))
      best = other;
  }

  gboolean bounded = last + 1 < starts->items + starts->len &&
                     g_strcmp0 (symbol_of (kallsyms, last + 1).module, best.module) == 0;
  if (best.name == NULL ||
      address - last->start >= (bounded ? MAX_FUNCTION_SIZE : MAX_LAST_FUNCTION_SIZE))
    return EMBER_NONE;

  g_autofree char *name = ember_demangle (best.name);
  EmberSink in_module = { sink->names, sink->module,
                          best.module != NULL ? best.module : sink->module_name };
  return ember_sink_add_function (&in_module, name, EMBER_NONE, 0);
}
