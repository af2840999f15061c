#include "symbols/sink.h"

EmberFileId
ember_sink_add_file (const EmberSink *sink, const char *path)
{
  return path != NULL ? ember_names_add_file (sink->names, path) : EMBER_NONE;
}

EmberFunctionId
ember_sink_add_function (const EmberSink *sink, const char *name, EmberFileId file, guint32 line)
{
  EmberFunction function = { name, sink->module, sink->module_name, file, line, 0 };

  return ember_names_add_function (sink->names, &function);
}

EmberFunctionId
ember_sink_add_stand_in (const EmberSink *sink, const char *label, guint64 address)
{
  g_autofree char *name = g_strdup_printf ("%s+0x%" G_GINT64_MODIFIER "x", label, address);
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
