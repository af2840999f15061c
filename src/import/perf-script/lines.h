/* The grammar of the lines that `perf script` prints. Every field of them is optional. */
#pragma once

#include "profile/imported.h"

/* A part of a line. */
typedef struct {
  char *text;
  gsize length;
} EmberScriptSpan;

/* How sure it is that a line begins a sample. */
typedef enum {
  EMBER_SCRIPT_BARE,     /* any text could be the name of a thread */
  EMBER_SCRIPT_EVENT,    /* it has a word with a colon */
  EMBER_SCRIPT_NUMBERED, /* and a number before that */
  EMBER_SCRIPT_TIMED,
} EmberScriptEvidence;

typedef struct {
  EmberScriptEvidence evidence;
  EmberScriptSpan comm;
  gint32 pid; /* or EMBER_NO_PID */
  gint32 tid; /* likewise; perf's default, a number alone, is this */
  gboolean has_tid;
  EmberCpu cpu;
  gint64 time_ns; /* -1 if it is absent or too large */
  gboolean has_period;
  guint64 period;
  EmberScriptSpan event;
  char *record; /* "PERF_RECORD_…", where the line is no sample; or NULL */
  char *frame;  /* where the sample has no call chain; or NULL */
} EmberScriptHeader;

/* Leaves @line as it is. Without @may_have_tid, a number after the thread's name is part of it. */
void ember_script_parse_header (char *line, gboolean may_have_tid, EmberScriptHeader *header);

typedef struct {
  guint64 address;
  const char *symbol; /* "" if it is absent or unknown */
  const char *module; /* NULL if it is absent */
  gboolean is_inlined;
} EmberScriptFrame;

/* Whether @line begins with a word in hex. @width gets its width, with the blanks before it. */
gboolean ember_script_begins_with_address (const char *line, gsize *width);
/* Of such a line, which is cut into pieces. */
void ember_script_parse_frame (char *line, EmberScriptFrame *frame);

typedef struct {
  const char *file; /* "" if it is unknown */
  guint32 line;
  gboolean is_inlined;
} EmberScriptSource;

/* What -F srcline prints under a frame. Cuts @line into pieces if it is that. */
gboolean ember_script_parse_source (char *line, EmberScriptSource *source);

/* perf pads an address to 16 columns, after a blank. */
#define EMBER_SCRIPT_ADDRESS_WIDTH 17
