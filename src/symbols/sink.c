#include "symbols/sink.h"

#include <string.h>

#include "profile/limits.h"

/* No file has a longer name, and the label is repeated for every address. */
#define MAX_LABEL_BYTES 255
/* A byte that is not UTF-8 becomes three. */
#define MAX_TEXT_BYTES (EMBER_MAX_NAME_BYTES / 3)

/* A binary may hold a name of any length, which the capture's reader would refuse. Returns a copy
 * of the start of such a one, or NULL. */
static char *
cut_if_long (const char *text)
{
  return strnlen (text, MAX_TEXT_BYTES) == MAX_TEXT_BYTES ? g_strndup (text, MAX_TEXT_BYTES) : NULL;
}

EmberFileId
ember_sink_add_file (const EmberSink *sink, const char *path)
{
  if (path == NULL)
    return EMBER_NONE;

  g_autofree char *start = cut_if_long (path);
  return ember_names_add_file (sink->names, start != NULL ? start : path);
}

EmberFunctionId
ember_sink_add_function (const EmberSink *sink, const char *name, EmberFileId file, guint32 line)
{
  g_autofree char *start = cut_if_long (name);
  EmberFunction function = {
    start != NULL ? start : name, sink->module, sink->module_name, file, line, 0
  };

  return ember_names_add_function (sink->names, &function);
}

EmberFunctionId
ember_sink_add_stand_in (const EmberSink *sink, const char *label, guint64 address)
{
  g_autofree char *name =
      g_strdup_printf ("%.*s+0x%" G_GINT64_MODIFIER "x", MAX_LABEL_BYTES, label, address);
  EmberFunction function = {
    name, sink->module, sink->module_name, EMBER_NONE, 0, EMBER_FUNCTION_UNNAMED,
  };

  return ember_names_add_function (sink->names, &function);
}

void
ember_chain_append (GArray *chain, EmberFunctionId function)
{
  EmberLocation location = { function, EMBER_NONE, 0 };

  g_array_append_val (chain, location);
}
