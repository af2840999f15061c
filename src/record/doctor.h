/* What this user can record on this machine, found by trying. Asks for no password. */
#pragma once

#include <glib.h>

typedef enum {
  EMBER_VERDICT_YES,
  EMBER_VERDICT_ASKS, /* after authorisation */
  EMBER_VERDICT_NO,
} EmberVerdict;

typedef struct {
  const char *name;  /* for scripts */
  const char *title; /* translated */
  EmberVerdict verdict;
  char *detail;      /* whole sentences: the cause and the remedy. May be NULL. */
  gboolean is_track; /* of something beside the samples; these come last */
} EmberFinding;

/* An array of EmberFinding. The first says whether anything can be recorded at all. */
GArray *ember_doctor_examine (void);
