/* A pipe for a command's output that never fills: a thread drains it, and keeps only the end. */
#pragma once

#include <glib.h>

typedef struct _EmberOutputPipe EmberOutputPipe;

/* @write_fd gets the end to write to, which the caller closes. */
EmberOutputPipe *ember_output_pipe_new (int *write_fd, GError **error);

/* The thread drains on until the last writer has gone, so that none dies of a broken pipe. */
void ember_output_pipe_free (EmberOutputPipe *pipe);

/* What has arrived since the last call, or NULL. It is valid UTF-8 without terminal escapes, in
 * lines of bounded length; a "\r" means that what follows replaces the current line. Where more
 * arrived than is kept, it starts with a line that says so. */
char *ember_output_pipe_take (EmberOutputPipe *pipe);
