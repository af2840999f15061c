/* The events that this machine knows, and which of them it can count. */
#pragma once

#include "perf/catalog/entry.h"
#include "perf/catalog/events.h"

typedef struct {
  GPtrArray *entries;  /* of EmberEventEntry, by kind */
  GPtrArray *absences; /* sentences on each kind that is missing, and why */
} EmberEventList;

/* Tries the generic events on the kernel, and reads tracefs: not for the main loop. */
EmberEventList *ember_event_list_new (void);
void ember_event_list_free (EmberEventList *list);

/* For scripts, and translated for a heading. */
const char *ember_event_kind_get_name (EmberEventKind kind);
const char *ember_event_kind_get_title (EmberEventKind kind);

/* Ignores case. With * or ? in it, @pattern is matched against the whole name; otherwise each of
 * its words must be somewhere in the name, alias, kind or description. */
gboolean ember_event_entry_matches (const EmberEventEntry *entry, const char *pattern);

/* Whether it is one of the thousands of tracepoints that would bury the rest of a list. */
gboolean ember_event_entry_is_obscure (const EmberEventEntry *entry);

/* 0 if this machine has @event, or else the errno. What is only forbidden to this process counts as
 * there, since the helper may open it. */
int ember_event_probe (const EmberEvent *event);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (EmberEventList, ember_event_list_free)
