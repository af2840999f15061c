/* Small questions to the running system. Private to this module. */
#pragma once

#include <glib.h>
#include <time.h>
#include <unistd.h>

#include "profile/profile.h"

#define EMBER_NS_PER_MS G_GINT64_CONSTANT (1000000)
#define EMBER_NS_PER_S G_GINT64_CONSTANT (1000000000)

gint64 ember_read_clock_ns (clockid_t clock);

/* CLOCK_MONOTONIC, which the events use too. */
guint64 ember_now_ns (void);

/* /proc/sys/kernel/@name */
gint64 ember_read_sysctl (const char *name, gint64 fallback);

/* /proc/@pid/@name, or NULL. @length may be NULL. */
char *ember_read_proc (gint32 pid, const char *name, gsize *length);

/* The first or the last number after "@key:" in /proc/@pid/status, or -1. */
gint64 ember_read_status (gint32 pid, const char *key, gboolean last);

/* A task's name, or NULL. */
char *ember_read_comm (gint32 pid, gint32 tid);

/* Valid UTF-8, with spaces between the arguments; NULL if there are none. */
char *ember_read_command_line (gint32 pid);

/* The numbered entries of a folder in /proc, as an array of gint32. */
GArray *ember_list_ids (const char *folder);

/* Whether the user's own rights allow inspecting the process. */
gboolean ember_is_own_process (gint32 pid);

/* @fd, for holding on to; or -1, closing it, if that would leave too few to finish the recording.
 */
int ember_keep_if_spare (int fd);

void ember_warn (EmberProfile *profile, const char *format, ...) G_GNUC_PRINTF (2, 3);

static inline void
ember_close (int *fd)
{
  if (*fd >= 0)
    close (*fd);
  *fd = -1;
}

/* g_autofd needs GLib 2.76. */
#define ember_autofd __attribute__ ((cleanup (ember_close)))
