/* Takes a list of events apart, without knowing any. */
#pragma once

#include <gio/gio.h>

#include "events/spec.h"

/* One item of the list: "HEAD", "HEAD:MODIFIERS" or "HEAD/TERM,…/MODIFIERS". */
typedef struct {
  char *head;
  GStrv terms; /* less period=, freq= and name= */
  char *modifiers;
  char *name; /* from name=, or NULL */
  guint64 period;
  guint64 frequency_hz;
  guint group; /* 0 outside braces */
} EmberEventItem;

/* Of EmberEventItem. */
GPtrArray *ember_event_items_parse (const char *text, GError **error);

/* Adds the item's modifiers and period to @spec. Returns whether they name a privilege level. */
gboolean ember_event_item_apply (const EmberEventItem *item, EmberEventSpec *spec);

/* The list cut at the commas between its items, each as it was typed. A group stays whole. */
GStrv ember_event_list_split (const char *text);
