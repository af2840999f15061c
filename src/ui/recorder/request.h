/* What the user asked to record, from the text that they typed. */
#pragma once

#include <gio/gio.h>

#include "profile/profile.h"
#include "record/options.h"

/* Never changes once it is handed on. */
typedef struct {
  EmberRecordOptions options; /* points into the fields below */
  char *title;

  GStrv argv;
  GStrv environment;
  char *directory;
  gint32 *pids;
  char *events;
  char *counters;
} EmberRequest;

/* A command with pipes, redirections, variables or wildcards is handed to /bin/sh. @environment is
 * NAME=VALUE words, quoted as in a shell. The error is a sentence for the user. */
EmberRequest *ember_request_new_command (const char *command, const char *directory,
                                         const char *environment, GError **error);
EmberRequest *ember_request_new_process (gint32 pid, const char *name);
EmberRequest *ember_request_new_system (void);

/* Lists of events, which may be blank or NULL. Only before @request is handed on. */
void ember_request_set_events (EmberRequest *request, const char *events, const char *counters);

/* The same as @request, but it ends after @duration_ns. */
EmberRequest *ember_request_with_duration (const EmberRequest *request, gint64 duration_ns);

/* What @profile says was recorded, which may be anything: ask before running it. Its title is made
 * from what would run, not from what the capture claims. The error is a sentence for the user. */
EmberRequest *ember_request_new_from_profile (const EmberProfile *profile, GError **error);

EmberRequest *ember_request_ref (EmberRequest *request);
void ember_request_unref (EmberRequest *request);

/* The folder that @text names: "~" is the home folder, and "" the current one. */
char *ember_request_expand_folder (const char *text);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (EmberRequest, ember_request_unref)
