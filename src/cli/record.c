/* emberline record */
#include <signal.h>
#include <unistd.h>

#include "analysis/format.h"
#include "cli/command.h"
#include "cli/output.h"
#include "cli/summary.h"
#include "document/recording.h"
#include "document/signals.h"
#include "perf/catalog/events.h"

#define N_TOP_FUNCTIONS 5
#define STATUS_INTERVAL_US 100000

typedef struct {
  char *output;
  char *frequency;
  char *unwind;
  char *duration;
  char *allocation_interval;
  GStrv pid_lists;
  GStrv event_lists;
  GStrv counter_lists;
  char *events; /* those, joined */
  char *counters;
  gboolean allocations;
  gboolean waits;
  gboolean no_waits;
  gboolean whole_system;
  gboolean force;
  gboolean no_helper;
  gboolean no_source;
  gboolean no_marks;
  GStrv command;
  GArray *pids;
} Arguments;

static void
arguments_clear (Arguments *arguments)
{
  g_free (arguments->output);
  g_free (arguments->frequency);
  g_free (arguments->unwind);
  g_free (arguments->duration);
  g_free (arguments->allocation_interval);
  g_strfreev (arguments->pid_lists);
  g_strfreev (arguments->event_lists);
  g_strfreev (arguments->counter_lists);
  g_free (arguments->events);
  g_free (arguments->counters);
  g_strfreev (arguments->command);
  g_clear_pointer (&arguments->pids, g_array_unref);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Arguments, arguments_clear)

static gboolean
parse (Arguments *arguments, char **argv, GError **error)
{
  const GOptionEntry entries[] = {
    { "output", 'o', 0, G_OPTION_ARG_FILENAME, &arguments->output,
      N_ ("Write the capture here, not to capture.ember"), N_ ("FILE") },
    { "force", 0, 0, G_OPTION_ARG_NONE, &arguments->force, N_ ("Replace the file if it exists"),
      NULL },
    { "all", 'a', 0, G_OPTION_ARG_NONE, &arguments->whole_system,
      N_ ("Record the whole system; a command then sets the duration"), NULL },
    { "pid", 'p', 0, G_OPTION_ARG_FILENAME_ARRAY, &arguments->pid_lists,
      N_ ("Record running processes"), N_ ("PID,…") },
    { "duration", 0, 0, G_OPTION_ARG_FILENAME, &arguments->duration, N_ ("Stop after this long"),
      N_ ("SECONDS") },
    { "frequency", 'F', 0, G_OPTION_ARG_FILENAME, &arguments->frequency,
      N_ ("Samples a second (997)"), N_ ("HZ") },
    { "event", 'e', 0, G_OPTION_ARG_FILENAME_ARRAY, &arguments->event_lists,
      N_ ("Also sample on these events; “emberline events” lists them"), N_ ("EVENT,…") },
    { "counters", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &arguments->counter_lists,
      N_ ("Read these counters with each sample of CPU time"), N_ ("EVENT,…") },
    { "waits", 0, 0, G_OPTION_ARG_NONE, &arguments->waits, N_ ("Record waiting time with -a too"),
      NULL },
    { "no-waits", 0, 0, G_OPTION_ARG_NONE, &arguments->no_waits, N_ ("Leave out waiting time"),
      NULL },
    { "allocations", 0, 0, G_OPTION_ARG_NONE, &arguments->allocations,
      N_ ("Record each of the command’s allocations, its leaks and its peak"), NULL },
    { "sample-allocations", 0, 0, G_OPTION_ARG_FILENAME, &arguments->allocation_interval,
      N_ ("The same from about one allocation in so many bytes, which is faster"), N_ ("BYTES") },
    { "no-marks", 0, 0, G_OPTION_ARG_NONE, &arguments->no_marks,
      N_ ("Do not ask the command for its marks, counters and logs"), NULL },
    { "unwind", 0, 0, G_OPTION_ARG_FILENAME, &arguments->unwind,
      N_ ("Copy stacks where allowed (auto), always (dwarf) or never (fp)"), N_ ("MODE") },
    { "no-source", 0, 0, G_OPTION_ARG_NONE, &arguments->no_source,
      N_ ("Keep source text out of the capture, for sharing"), NULL },
    { "no-helper", 0, 0, G_OPTION_ARG_NONE, &arguments->no_helper,
      N_ ("Never ask for authorisation; record what the kernel allows"), NULL },
    G_OPTION_ENTRY_NULL,
  };
  g_autoptr (GOptionContext) context =
      ember_command_new_context (N_ ("(-a | -p PID,… | -- COMMAND…)"),
                                 N_ ("Records a command with all its threads and children, running "
                                     "processes, or the whole system."),
                                 entries);

  /* What follows the command's name is the command's, also without "--". */
  g_option_context_set_strict_posix (context, TRUE);
  arguments->command = ember_command_parse (context, argv, error);
  if (arguments->event_lists != NULL)
    arguments->events = g_strjoinv (",", arguments->event_lists);
  if (arguments->counter_lists != NULL)
    arguments->counters = g_strjoinv (",", arguments->counter_lists);
  return arguments->command != NULL;
}

static gboolean
check_events (const char *text, GError **error)
{
  g_autoptr (GPtrArray) events = text != NULL ? ember_command_parse_events (text, error) : NULL;

  return text == NULL || events != NULL;
}

static gboolean
choose_allocations (const Arguments *arguments, EmberRecordOptions *options, GError **error)
{
  const char *interval = arguments->allocation_interval;

  options->allocations = arguments->allocations || interval != NULL;
  if (options->allocations && options->argv == NULL)
    return ember_usage_error (error, _ ("Allocations can be recorded only in a command that "
                                        "Emberline starts: give -- COMMAND."));
  return interval == NULL ||
         g_ascii_string_to_unsigned (interval, 10, 2, EMBER_MAX_ALLOCATION_INTERVAL_BYTES,
                                     &options->allocation_interval_bytes, NULL) ||
         ember_usage_error (error,
                            _ ("--sample-allocations takes a number of bytes from 2 to %u, such as "
                               "65536, not “%s”."),
                            (guint) EMBER_MAX_ALLOCATION_INTERVAL_BYTES, interval);
}

static gboolean
make_options (Arguments *arguments, EmberRecordOptions *options, GError **error)
{
  static const char *const modes[] = { "auto", "fp", "dwarf", NULL };
  gboolean has_command = arguments->command[0] != NULL;
  guint64 frequency_hz = 0;
  int mode = EMBER_UNWIND_MODE_AUTO;

  arguments->pids = ember_command_parse_ids ("-p", arguments->pid_lists, error);
  if (arguments->pids == NULL || !check_events (arguments->events, error) ||
      !check_events (arguments->counters, error))
    return FALSE;
  if (arguments->waits && arguments->no_waits)
    return ember_usage_error (error, _ ("Give --waits or --no-waits, not both."));
  if (arguments->pids->len > 0 && (has_command || arguments->whole_system))
    return ember_usage_error (
        error, _ ("-p goes with neither a command nor -a. --duration limits the time."));
  if (arguments->pids->len == 0 && !has_command && !arguments->whole_system)
    return ember_usage_error (error, _ ("Say what to record: -- COMMAND, -p PID or -a."));
  if (g_strcmp0 (arguments->output, "-") == 0 || g_strcmp0 (arguments->output, "") == 0)
    return ember_usage_error (error, _ ("-o takes the name of a file."));
  if (arguments->frequency != NULL &&
      !g_ascii_string_to_unsigned (arguments->frequency, 10, 1, EMBER_MAX_FREQUENCY_HZ,
                                   &frequency_hz, NULL))
    return ember_usage_error (error, _ ("-F takes a whole number from 1 to %d, not “%s”."),
                              EMBER_MAX_FREQUENCY_HZ, arguments->frequency);
  if (arguments->unwind != NULL &&
      (mode = ember_command_choose ("--unwind", arguments->unwind, modes, error)) < 0)
    return FALSE;

  *options = (EmberRecordOptions){
    .argv = has_command ? (const char *const *) arguments->command : NULL,
    .pids = (const gint32 *) (gpointer) arguments->pids->data,
    .n_pids = arguments->pids->len,
    .whole_system = arguments->whole_system,
    .frequency_hz = (guint) frequency_hz,
    .unwind = (EmberUnwindMode) mode,
    .waits = arguments->no_waits ? EMBER_WAITS_OFF
             : arguments->waits  ? EMBER_WAITS_ON
                                 : EMBER_WAITS_AUTO,
    .events = arguments->events,
    .counters = arguments->counters,
    .authorise = arguments->no_helper ? EMBER_AUTHORISE_NEVER : EMBER_AUTHORISE_TERMINAL,
    .no_source = arguments->no_source,
    .no_marks = arguments->no_marks,
  };
  if (!choose_allocations (arguments, options, error))
    return FALSE;
  if (arguments->duration == NULL)
    return TRUE;
  return ember_command_parse_seconds ("--duration", arguments->duration, &options->duration_ns,
                                      error) &&
         (options->duration_ns > 0 ||
          ember_usage_error (error, _ ("--duration must be more than 0.")));
}

/* Lives until the program ends, since a signal can come at any time. */
static EmberRecording *recording;

static void
on_signal (int number)
{
  ember_recording_stop (recording); /* NOLINT(bugprone-signal-handler): only writes an eventfd */
}

static void
stop_on_signals (void)
{
  for (const int *number = ember_signals_get_stops (); *number != 0; number++)
    sigaction (*number, &(struct sigaction){ .sa_handler = on_signal, .sa_flags = SA_RESTART },
               NULL);
}

typedef struct {
  const EmberRecordOptions *options;
  GAsyncQueue *done;
} Narrator;

static gpointer
narrate (gpointer data)
{
  const Narrator *narrator = data;
  EmberRecordPhase told = EMBER_PHASE_AUTHORISING;
  EmberRecordPhase before = told;
  sigset_t broken_pipe;

  /* That nobody listens any more must not end the recording. */
  sigemptyset (&broken_pipe);
  sigaddset (&broken_pipe, SIGPIPE);
  pthread_sigmask (SIG_BLOCK, &broken_pipe, NULL);

  /* Only of a phase that lasts: children often end a moment after their parent. */
  while (g_async_queue_timeout_pop (narrator->done, STATUS_INTERVAL_US) == NULL) {
    EmberRecordPhase phase = ember_recording_get_status (recording).phase;

    if (phase == before && phase != told) {
      told = phase;
      if (phase == EMBER_PHASE_RECORDING && narrator->options->argv == NULL)
        ember_print_notice (_ ("Recording. Ctrl+C stops."));
      else if (phase == EMBER_PHASE_LINGERING && narrator->options->argv == NULL)
        ember_print_notice (_ (
            "The process has ended, but not all that it started. Still recording; Ctrl+C stops."));
      else if (phase == EMBER_PHASE_LINGERING)
        ember_print_notice (_ ("The command has ended, but not all that it started. Still "
                               "recording; Ctrl+C stops and ends the rest."));
    }
    before = phase;
  }
  return NULL;
}

static EmberDocument *
run (const EmberRecordOptions *options, GError **error)
{
  g_autoptr (GAsyncQueue) done = g_async_queue_new ();
  Narrator narrator = { options, done };
  GThread *thread = g_thread_new ("narrate", narrate, &narrator);

  stop_on_signals ();
  EmberDocument *document = ember_recording_run (recording, error);
  g_async_queue_push (done, &narrator);
  g_thread_join (thread);
  return document;
}

int
ember_command_record (char **argv, GError **error)
{
  g_auto (Arguments) arguments = { 0 };
  g_autoptr (GError) failure = NULL;
  EmberRecordOptions options = { 0 };

  if (!parse (&arguments, argv, error) || !make_options (&arguments, &options, error))
    return EMBER_EXIT_USAGE;

  const char *path = arguments.output != NULL ? arguments.output : "capture.ember";
  recording = ember_recording_new (&options, path, arguments.force);
  g_autoptr (EmberDocument) document = run (&options, &failure);
  if (document == NULL) {
    if (g_error_matches (failure, G_IO_ERROR, G_IO_ERROR_EXISTS))
      ember_failure (
          error, _ ("“%s” exists. Choose another name with -o, or replace it with --force."), path);
    else
      g_propagate_error (error, g_steal_pointer (&failure));
    return EMBER_EXIT_FAILURE;
  }

  /* A command's output may be on its way to a file or a pipe, and must stay its own. */
  FILE *out = options.argv != NULL ? stderr : stdout;
  g_autoptr (EmberProfile) profile = ember_document_ref_profile (document);
  ember_print_notice (_ ("Wrote “%s”: %s of recording."), path,
                      ember_format_duration (profile->duration_ns).text);
  ember_print_summary (profile, path, N_TOP_FUNCTIONS, out);
  return profile->complete ? ember_recording_get_status (recording).exit_status
                           : EMBER_EXIT_FAILURE;
}
