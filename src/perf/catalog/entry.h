/* A name in the list of events. */
#pragma once

#include <glib.h>

/* In the order of the list. */
typedef enum {
  EMBER_EVENT_KIND_PRESET,
  EMBER_EVENT_KIND_HARDWARE,
  EMBER_EVENT_KIND_CACHE,
  EMBER_EVENT_KIND_SOFTWARE,
  EMBER_EVENT_KIND_MODEL,
  EMBER_EVENT_KIND_PMU,
  EMBER_EVENT_KIND_RAW,
  EMBER_EVENT_KIND_TRACEPOINT,
  EMBER_N_EVENT_KINDS
} EmberEventKind;

typedef struct {
  EmberEventKind kind;
  char *name;
  char *alias; /* or NULL */
  char *description;
  int failure; /* 0, or the errno which says that this machine cannot count it */
} EmberEventEntry;

GPtrArray *ember_event_entries_new (void);

/* Takes @name and @description. */
EmberEventEntry *ember_event_entries_add (GPtrArray *entries, EmberEventKind kind, char *name,
                                          char *description);

/* The name or alias in @entries that @text is most likely a misspelling of, or NULL. */
const char *ember_event_entries_suggest (const GPtrArray *entries, const char *text);

/* The letters to add, drop, change or swap to make @typed into @name, whatever their case. */
gsize ember_count_edits (const char *typed, const char *name);
