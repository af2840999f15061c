#include "support/profile-text.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
  EmberProfile *profile;
  GPtrArray *frame_texts; /* by frame id, without the module */
  GHashTable *offsets;    /* by frame text */
} Builder;

static guint
find_offset (Builder *builder, const char *text)
{
  if (!g_hash_table_contains (builder->offsets, text))
    g_hash_table_insert (builder->offsets, g_strdup (text),
                         GUINT_TO_POINTER (g_hash_table_size (builder->offsets) + 1));
  return GPOINTER_TO_UINT (g_hash_table_lookup (builder->offsets, text));
}

static EmberModuleId
find_module (EmberProfile *profile, const char *name)
{
  for (EmberModuleId i = 0; i < profile->n_modules; i++)
    if (g_str_equal (profile->modules[i].name, name))
      return i;

  if (g_str_equal (name, "[kernel]"))
    return ember_profile_add_module (profile,
                                     &(EmberModule){ .kind = EMBER_MODULE_KERNEL, .path = name });
  g_autofree char *path = g_strconcat ("/usr/lib/", name, NULL);
  return ember_profile_add_module (profile, &(EmberModule){ .path = path });
}

static EmberStackId
push_frame (Builder *builder, EmberStackId parent, char *text)
{
  EmberProfile *profile = builder->profile;
  const char *module_name = "app";
  char *tick = strchr (text, '`');
  EmberStackId stack;

  if (tick != NULL) {
    *tick = '\0';
    module_name = text;
    text = tick + 1;
  } else if (g_str_has_suffix (text, "_[k]")) {
    text[strlen (text) - strlen ("_[k]")] = '\0';
    module_name = "[kernel]";
  }

  if (g_str_equal (text, "[truncated]")) {
    stack = ember_profile_add_cut (profile, EMBER_CUT_STACK_COPY);
  } else if (g_str_equal (text, "[already-waiting]")) {
    stack = ember_profile_add_no_stack (profile, EMBER_NO_STACK_AT_START);
    text = (char *) "[unknown]";
  } else {
    EmberModuleId module = find_module (profile, module_name);
    EmberFrameId frame = ember_profile_add_frame (profile, module, find_offset (builder, text));
    stack = ember_profile_add_stack (profile, parent, frame);
  }
  if (builder->frame_texts->len < profile->n_frames)
    g_ptr_array_add (builder->frame_texts, g_strdup (text));
  return stack;
}

static EmberThreadId
find_thread (EmberProfile *profile, const char *text)
{
  g_auto (GStrv) parts = g_strsplit (text, "/", 2);
  EmberProcessId process = 0;

  g_assert_cmpuint (g_strv_length (parts), ==, 2);
  while (process < profile->n_processes &&
         !g_str_equal (profile->processes[process].name, parts[0]))
    process++;
  if (process == profile->n_processes)
    ember_profile_add_process (profile, &(EmberProcess){ .pid = 100 * ((gint32) process + 1),
                                                         .name = parts[0],
                                                         .end_ns = EMBER_STILL_RUNNING });

  gint32 tid = profile->processes[process].pid;
  for (EmberThreadId i = 0; i < profile->n_threads; i++) {
    if (profile->threads[i].process != process)
      continue;
    if (g_str_equal (profile->threads[i].name, parts[1]))
      return i;
    tid++;
  }
  return ember_profile_add_thread (profile, &(EmberThread){ .tid = tid,
                                                            .process = process,
                                                            .name = parts[1],
                                                            .end_ns = EMBER_STILL_RUNNING });
}

static EmberStackId
push_stack (Builder *builder, const char *text)
{
  g_auto (GStrv) frames = g_strsplit (text, ";", -1);
  EmberStackId stack = EMBER_NONE;

  for (char **frame = frames; *frame != NULL; frame++)
    stack = push_frame (builder, stack, *frame);
  return stack;
}

static void
add_wait (EmberProfile *profile, EmberWait wait, const char *state, const char *waker)
{
  if (profile->waits == EMBER_NONE) {
    ember_profile_add_metric (profile, &(EmberMetric){ .name = "wall", .plus_waits = TRUE });
    ember_profile_add_metric (
        profile, &(EmberMetric){ .name = "wait", .series = ember_profile_add_waits (profile) });
  }
  if (!g_str_equal (state, "blocked"))
    wait.state = g_str_equal (state, "woken") ? EMBER_WAIT_WOKEN : EMBER_WAIT_PREEMPTED;

  if (waker == NULL) {
    wait.wake = EMBER_WAKE_UNKNOWN;
  } else if (g_str_equal (waker, "interrupt")) {
    wait.wake = EMBER_WAKE_INTERRUPT;
  } else if (g_str_equal (waker, "none")) {
    wait.wake = EMBER_WAKE_NOT_YET;
  } else if (strchr (waker, '/') != NULL) {
    wait.wake = EMBER_WAKE_THREAD;
    wait.waker = find_thread (profile, waker);
  } else {
    wait.wake = EMBER_WAKE_OUTSIDER;
    wait.waker = ember_profile_add_outsider (profile, &(EmberOutsider){ 99, waker });
  }
  ember_series_append_wait (&profile->series[profile->waits], &wait);
}

static EmberSeriesId
find_event (EmberProfile *profile, const char *name)
{
  EmberMetricId id = ember_profile_find_metric (profile, name);

  if (id == EMBER_NONE)
    id = ember_profile_add_metric (
        profile, &(EmberMetric){ .name = name,
                                 .unit = EMBER_UNIT_COUNT,
                                 .series = ember_profile_add_series (profile, 1) });
  return profile->metrics[id].series;
}

static void
add_sample (Builder *builder, const char *line, gint64 time_ns)
{
  g_auto (GStrv) words = g_strsplit (line, " ", -1);
  const char *thread = "app/app";
  const char *state = NULL;
  const char *waker = NULL;
  EmberSeriesId series = 0;
  EmberStackId waker_stack = EMBER_NONE;
  EmberCpu cpu = 0;

  g_assert_cmpuint (g_strv_length (words), >=, 2);
  for (char **word = words + 2; *word != NULL; word++) {
    if (g_str_has_prefix (*word, "time="))
      time_ns = g_ascii_strtoll (*word + strlen ("time="), NULL, 10);
    else if (g_str_has_prefix (*word, "cpu="))
      cpu = (EmberCpu) g_ascii_strtoull (*word + strlen ("cpu="), NULL, 10);
    else if (g_str_has_prefix (*word, "thread="))
      thread = *word + strlen ("thread=");
    else if (g_str_has_prefix (*word, "event="))
      series = find_event (builder->profile, *word + strlen ("event="));
    else if (g_str_has_prefix (*word, "state="))
      state = *word + strlen ("state=");
    else if (g_str_has_prefix (*word, "waker="))
      waker = *word + strlen ("waker=");
    else if (g_str_has_prefix (*word, "from="))
      waker_stack = push_stack (builder, *word + strlen ("from="));
    else
      g_error ("unknown word: %s", *word);
  }

  EmberStackId stack = push_stack (builder, words[0]);
  EmberThreadId id = find_thread (builder->profile, thread);
  guint64 weight = g_ascii_strtoull (words[1], NULL, 10);
  ember_profile_add_cpu (builder->profile, cpu);
  if (state == NULL)
    ember_series_append (&builder->profile->series[series], time_ns, id, cpu, stack, &weight);
  else
    add_wait (builder->profile,
              (EmberWait){ time_ns, (gint64) weight, id, cpu, stack, .waker = EMBER_NONE,
                           .waker_stack = waker_stack },
              state, waker);
}

static void
name_frame (EmberNames *names, const EmberProfile *profile, EmberModuleId module, const char *text)
{
  g_auto (GStrv) parts = g_strsplit (text, ">", -1);
  guint length = g_strv_length (parts);
  g_autofree EmberLocation *chain = g_new0 (EmberLocation, length);
  g_autofree char *file = g_strconcat (profile->modules[module].name, ".c", NULL);

  for (guint i = 0; i < length; i++) {
    char *colon = strrchr (parts[i], ':');
    EmberFunction function = {
      .name = parts[i],
      .module = module,
      .module_name = profile->modules[module].name,
      .file = EMBER_NONE,
      .flags = strstr (parts[i], "+0x") != NULL ? EMBER_FUNCTION_UNNAMED : 0,
    };

    chain[i].file = EMBER_NONE;
    if (colon != NULL && g_ascii_isdigit (colon[1])) {
      *colon = '\0';
      chain[i].file = ember_names_add_file (names, file);
      chain[i].line = (guint32) g_ascii_strtoull (colon + 1, NULL, 10);
    }
    chain[i].function = ember_names_add_function (names, &function);
  }
  ember_names_add_frame (names, chain, length);
  ember_names_set_naming (
      names, module, strstr (text, "+0x") != NULL ? EMBER_NAMING_STRIPPED : EMBER_NAMING_SYMBOLS);
}

EmberProfile *
profile_from_text_and (const char *text, void (*add_more) (EmberProfile *profile))
{
  g_autoptr (EmberProfile) profile = ember_profile_new ();
  g_autoptr (GPtrArray) frame_texts = g_ptr_array_new_with_free_func (g_free);
  g_auto (GStrv) lines = g_strsplit (text, "\n", -1);
  g_autoptr (GHashTable) offsets = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  Builder builder = { profile, frame_texts, offsets };

  profile->complete = TRUE;
  ember_profile_set_property (profile, EMBER_PROPERTY_FORMAT, "ember");
  ember_profile_add_metric (
      profile, &(EmberMetric){ .name = "cpu", .series = ember_profile_add_series (profile, 1) });
  for (gint64 i = 0; lines[i] != NULL; i++)
    if (*lines[i] != '\0')
      add_sample (&builder, lines[i], i);
  if (add_more != NULL)
    add_more (profile);
  ember_profile_freeze (profile);

  g_autoptr (EmberNames) names = ember_names_new (profile->n_modules);
  for (EmberFrameId i = 0; i < profile->n_frames; i++)
    name_frame (names, profile, profile->frames[i].module, frame_texts->pdata[i]);
  return ember_profile_with_names (profile, names);
}

EmberProfile *
profile_from_text (const char *text)
{
  return profile_from_text_and (text, NULL);
}

EmberFunctionId
profile_function (const EmberProfile *profile, const char *name)
{
  EmberFunctionId found = EMBER_NONE;

  for (EmberFunctionId i = 0; i < profile->names->n_functions; i++) {
    if (g_str_equal (profile->names->functions[i].name, name)) {
      g_assert_cmpuint (found, ==, EMBER_NONE);
      found = i;
    }
  }
  g_assert_cmpuint (found, !=, EMBER_NONE);
  return found;
}
