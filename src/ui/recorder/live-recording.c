#include "ui/recorder/live-recording.h"

#include <unistd.h>

#include "ui/recorder/output-pipe.h"

#define TICK_MS 200
#define SNAPSHOT_PAUSE_US G_USEC_PER_SEC
/* Samples, waits and the like: some 30 MB, which is 13 s of 64 busy CPUs. */
#define MOST_ROWS 1000000
/* A snapshot costs more as the distinct stacks grow. This keeps them to a fifth of one CPU. */
#define PAUSE_PER_SNAPSHOT_TIME 4

struct _EmberLiveRecording {
  EmberRecording *recording;
  const EmberLiveCallbacks *callbacks; /* NULL after the end */
  gpointer data;

  EmberOutputPipe *output; /* NULL without a command */
  int output_fd;

  guint tick;
  gint64 snapshot_began_us;
  gint64 snapshot_due_us;
};

static void
live_clear (gpointer data)
{
  EmberLiveRecording *self = data;

  ember_recording_unref (self->recording);
  g_clear_pointer (&self->output, ember_output_pipe_free);
}

static void
start_task (EmberLiveRecording *self, GTaskThreadFunc work, GAsyncReadyCallback done)
{
  g_autoptr (GTask) task = g_task_new (NULL, NULL, done, g_rc_box_acquire (self));

  g_task_set_task_data (task, self->recording, NULL);
  g_task_run_in_thread (task, work);
}

static void
snapshot_on_worker (GTask *task, gpointer source, gpointer recording, GCancellable *cancellable)
{
  const char *setting = g_getenv ("EMBERLINE_LIVE_ROWS");
  guint64 most_rows = MOST_ROWS;

  if (setting != NULL)
    g_ascii_string_to_unsigned (setting, 10, 0, G_MAXUINT64, &most_rows, NULL);
  g_task_return_pointer (task, ember_recording_snapshot (recording, most_rows), NULL);
}

static void
on_snapshot (GObject *source, GAsyncResult *result, gpointer data)
{
  EmberLiveRecording *self = data;
  g_autoptr (EmberProfile) profile = g_task_propagate_pointer (G_TASK (result), NULL);
  gint64 now_us = g_get_monotonic_time ();
  gint64 took_us = now_us - self->snapshot_began_us;

  self->snapshot_due_us = now_us;
  if (profile != NULL && self->callbacks != NULL) {
    self->snapshot_due_us += MAX (SNAPSHOT_PAUSE_US - took_us, took_us * PAUSE_PER_SNAPSHOT_TIME);
    self->callbacks->snapshot (profile, self->data);
  }
  g_rc_box_release_full (self, live_clear);
}

static void
pass_on_output (EmberLiveRecording *self)
{
  g_autofree char *text = self->output != NULL ? ember_output_pipe_take (self->output) : NULL;

  if (text != NULL)
    self->callbacks->output (text, self->data);
}

static gboolean
on_tick (gpointer data)
{
  EmberLiveRecording *self = data;
  EmberRecordStatus status = ember_recording_get_status (self->recording);
  gboolean growing = status.phase == EMBER_PHASE_RECORDING || status.phase == EMBER_PHASE_LINGERING;

  self->callbacks->progress (&status, self->data);
  pass_on_output (self);

  if (growing && g_get_monotonic_time () >= self->snapshot_due_us) {
    self->snapshot_began_us = g_get_monotonic_time ();
    self->snapshot_due_us = G_MAXINT64;
    start_task (self, snapshot_on_worker, on_snapshot);
  }
  return G_SOURCE_CONTINUE;
}

static void
record_on_worker (GTask *task, gpointer source, gpointer recording, GCancellable *cancellable)
{
  GError *error = NULL;
  EmberDocument *document = ember_recording_run (recording, &error);

  if (document != NULL)
    g_task_return_pointer (task, document, NULL);
  else
    g_task_return_error (task, error);
}

static void
on_recorded (GObject *source, GAsyncResult *result, gpointer data)
{
  EmberLiveRecording *self = data;
  g_autoptr (GError) error = NULL;
  g_autoptr (EmberDocument) document = g_task_propagate_pointer (G_TASK (result), &error);
  EmberRecordStatus status = ember_recording_get_status (self->recording);

  g_source_remove (self->tick);
  if (self->output != NULL)
    close (self->output_fd);
  pass_on_output (self);
  self->callbacks->finished (document, &status, error, self->data);
  self->callbacks = NULL;

  g_rc_box_release_full (self, live_clear);
  g_application_release (g_application_get_default ());
}

EmberLiveRecording *
ember_live_recording_start (const EmberRequest *request, const EmberLiveCallbacks *callbacks,
                            gpointer data, GError **error)
{
  EmberRecordOptions options = request->options;
  EmberOutputPipe *output = NULL;
  EmberLiveRecording *self;

  if (options.argv != NULL && (output = ember_output_pipe_new (&options.output_fd, error)) == NULL)
    return NULL;

  self = g_rc_box_new0 (EmberLiveRecording);
  self->recording = ember_recording_new (&options, NULL, FALSE);
  self->callbacks = callbacks;
  self->data = data;
  self->output = output;
  self->output_fd = options.output_fd;
  self->tick = g_timeout_add (TICK_MS, on_tick, self);

  g_application_hold (g_application_get_default ());
  start_task (self, record_on_worker, on_recorded);
  /* From here on its tasks own it. */
  g_rc_box_release (self);
  return self;
}

void
ember_live_recording_stop (EmberLiveRecording *live)
{
  ember_recording_stop (live->recording);
}
