/* A profile's marks and logs as tables. Listing belongs on a worker. */
#pragma once

#include "analysis/query.h"

typedef enum {
  EMBER_MARKS_SUMMARY, /* a row for each group and name, and for each level of a log */
  EMBER_MARKS_SPANS,   /* each span and moment */
  EMBER_MARKS_LOGS,
  EMBER_N_MARK_LISTINGS
} EmberMarkListing;

typedef enum {
  EMBER_MARK_GROUP,
  EMBER_MARK_NAME,
  EMBER_MARK_LEVEL,
  EMBER_MARK_COUNT,
  EMBER_MARK_TOTAL,
  EMBER_MARK_MEDIAN,
  /* These are of the row's one mark, which in a summary is the longest. */
  EMBER_MARK_DURATION,
  EMBER_MARK_TIME,
  EMBER_MARK_PROCESS,
  EMBER_MARK_MESSAGE,
  EMBER_N_MARK_KEYS
} EmberMarkKey;

typedef struct {
  guint32 mark; /* a row of the profile's marks */
  guint32 count;
  gint64 total_ns;
  gint64 median_ns;
} EmberMarkEntry;

typedef struct {
  EmberMarkListing listing;
  EmberMarkKindId kind; /* only this one, unless it is EMBER_NONE */
  /* Each of its words must be in the group, name, level or message, whatever the case of its ASCII
   * letters. May be NULL. */
  const char *search;
  EmberMarkKey key;
  gboolean descending; /* ties stay in order of time */
} EmberMarkRequest;

/* What each listing is sorted by at first, descending: the most time, or the gravest level. */
EmberMarkKey ember_mark_listing_get_key (EmberMarkListing listing);

/* EmberMarkEntries. A mark counts, with its whole duration, if it overlaps the range of @query and
 * is of one of its processes. Marks have no thread, so a thread stands for its process. */
GArray *ember_marks_list (const EmberProfile *profile, const EmberQuery *query,
                          const EmberMarkRequest *request);

static inline gboolean
ember_mark_key_is_figure (EmberMarkKey key)
{
  return key >= EMBER_MARK_COUNT && key <= EMBER_MARK_TIME;
}

/* A figure and a level are numbers, and their text is NULL. */
const char *ember_mark_entry_get_text (const EmberProfile *profile, const EmberMarkEntry *entry,
                                       EmberMarkKey key);
gint64 ember_mark_entry_get_number (const EmberProfile *profile, const EmberMarkEntry *entry,
                                    EmberMarkKey key);

/* The text of one cell for people, which may be empty. Untrusted. */
char *ember_mark_entry_format (const EmberProfile *profile, const EmberMarkEntry *entry,
                               EmberMarkKey key);

/* @query, with the time and the process of @mark in place of its own. A moment gets the 10 ms on
 * either side. */
EmberQuery *ember_mark_follow (const EmberProfile *profile, guint32 mark, const EmberQuery *query);
