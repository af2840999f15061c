/* The small process between a recorder and its command. It adopts the orphans among the command's
 * descendants, so it knows when all have ended. Private to this module.
 *
 * When the recorder shuts its end of the socket, or dies, the keeper ends those that are left:
 * SIGTERM, and after a while SIGKILL. */
#pragma once

#include <glib.h>
#include <sys/types.h>

/* What it sends, in this order. */
typedef struct {
  enum {
    EMBER_NEWS_FORKED,        /* the pid, or minus an errno */
    EMBER_NEWS_COMMAND_ENDED, /* the status, as a shell gives it */
    EMBER_NEWS_PEAK_KNOWN,    /* bytes */
    EMBER_NEWS_ALL_ENDED      /* nanoseconds of CPU time */
  } what;
  gint64 value;
} EmberNews;

/* For a subreaper that has all signals blocked and has just forked @command, or failed to with
 * errno. Safe after a fork among threads. */
G_GNUC_NORETURN void ember_keeper_run (int socket, pid_t command);
