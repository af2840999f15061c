/* Where the sources of names put the functions and files of one module. */
#pragma once

#include "profile/names.h"

typedef struct {
  EmberNames *names;
  EmberModuleId module;
  const char *module_name;
} EmberSink;

/* EMBER_NONE for a NULL @path. */
EmberFileId ember_sink_add_file (const EmberSink *sink, const char *path);
EmberFunctionId ember_sink_add_function (const EmberSink *sink, const char *name, EmberFileId file,
                                         guint32 line);
/* The unnamed function "@label+0x@address". */
EmberFunctionId ember_sink_add_stand_in (const EmberSink *sink, const char *label, guint64 address);

/* Appends to @chain, an array of EmberLocation, a place in @function with no file or line. */
void ember_chain_append (GArray *chain, EmberFunctionId function);
