/* The source text and machine code that a capture carries, so that annotation needs no other file.
 *
 * Fields are public for reading. It is built on one thread, and never changes once a profile has
 * it. Nothing here uses the ids of the profile's names, so it outlasts them. */
#pragma once

#include "profile/names.h"

/* Stored in captures: never renumber. */
typedef enum {
  EMBER_SOURCE_NEWER = 1 << 0,   /* changed after the binary was built, so lines may have moved */
  EMBER_SOURCE_DIFFERS = 1 << 1, /* its checksum is not the one in the debug information */
  EMBER_SOURCE_EXCERPT = 1 << 2, /* only the lines around hot code are here */
  EMBER_SOURCE_ALL_FLAGS = (1 << 3) - 1,
} EmberSourceFlags;

/* In an excerpt, a line that was left out holds this byte alone. */
#define EMBER_SOURCE_OMITTED '\x1a'
#define EMBER_DIGEST_SIZE 16

/* One file. Its text is untrusted bytes, of any encoding but without NULs. */
typedef struct {
  char *path; /* as in EmberNames.files */
  char *text;
  guint32 size;
  guint32 flags;                    /* EmberSourceFlags */
  guint8 digest[EMBER_DIGEST_SIZE]; /* MD5 of the whole file, also in an excerpt */
  guint32 n_lines;
  guint32 *line_start; /* one more than n_lines */
} EmberSource;

/* Copies its arguments. With a NULL @digest it is that of @text. */
EmberSource *ember_source_new (const char *path, const char *text, guint32 size, guint32 flags,
                               const guint8 *digest);
EmberSource *ember_source_ref (EmberSource *source);
void ember_source_unref (EmberSource *source);

/* Line @number, counted from 1, without its line ending and not terminated. NULL if the file has no
 * such line, or it was left out. */
const char *ember_source_get_line (const EmberSource *source, guint32 number, gsize *length);

/* What is known of an instruction. Its chain holds for those after it too, up to the next note. */
typedef struct {
  guint32 at;         /* bytes into the code */
  EmberFrameId chain; /* a frame of the embedded names */
  EmberFunctionId
      target;   /* of the embedded names: where it leaves its function to, or EMBER_NONE */
  guint32 into; /* bytes from the start of the target */
} EmberCodeNote;

/* A function, or a part of one that lies apart. */
typedef struct {
  EmberModuleId module;
  guint32 machine; /* as in ELF: EM_X86_64 and so on */
  guint64 offset;  /* in the file, as frames have it */
  guint64 address; /* as symbols and disassemblers have it */
  guint8 *bytes;
  guint32 size;
  EmberCodeNote *notes; /* ascending, and the first is at 0 */
  guint32 n_notes;
} EmberCode;

typedef struct {
  gboolean source_withheld; /* the user asked for no source, so none may be added later */
  EmberSource **sources;
  guint32 n_sources;
  EmberCode *code;
  guint32 n_code;
  EmberNames *names; /* for the notes */
} EmberEmbedded;

EmberEmbedded *ember_embedded_new (guint32 n_modules);
EmberEmbedded *ember_embedded_ref (EmberEmbedded *embedded);
void ember_embedded_unref (EmberEmbedded *embedded);

void ember_embedded_add_source (EmberEmbedded *embedded, EmberSource *source);
/* Copies the bytes and the notes, whose ids are those of @names. */
void ember_embedded_add_code (EmberEmbedded *embedded, const EmberCode *code,
                              const EmberNames *names);

/* These take NULL for @embedded, and return NULL for what is not there. */
EmberSource *ember_embedded_find_source (const EmberEmbedded *embedded, const char *path);
const EmberCode *ember_embedded_find_code (const EmberEmbedded *embedded, EmberModuleId module,
                                           guint64 offset);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (EmberSource, ember_source_unref)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (EmberEmbedded, ember_embedded_unref)
