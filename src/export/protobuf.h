/* Writes one gzipped protocol buffer a field at a time, which protobuf-c cannot: it packs a message
 * that is whole in memory. Private to this module. */
#pragma once

#include <gio/gio.h>
#include <stdio.h>

/* A message under construction is a GString of its bytes. */
void ember_proto_add_varint (GString *message, guint64 value);
/* 0 is the default, and is left out. */
void ember_proto_add_number (GString *message, guint field, guint64 value);
void ember_proto_add_bytes (GString *message, guint field, const char *bytes, gsize size);
/* Also for a packed list of varints. Empties @inner. */
void ember_proto_add_message (GString *message, guint field, GString *inner);

typedef struct {
  GString *fields; /* of the outermost message, not yet written */
  GConverter *gzip;
  FILE *out;
} EmberProtoStream;

void ember_proto_stream_init (EmberProtoStream *stream, FILE *out);
/* Writes the fields, if there are enough to be worth it. */
void ember_proto_stream_drain (EmberProtoStream *stream);
/* Writes the rest, and frees what @stream holds. */
void ember_proto_stream_finish (EmberProtoStream *stream);
