#include "profile/profile.h"

#include <string.h>

#include "profile/intern.h"
#include "profile/pair-index.h"
#include "profile/table.h"

struct _EmberProfileStorage {
  EmberProfile *owner; /* of the tables, if they are borrowed */
  GStringChunk *strings;
  EmberPairIndex frames;
  EmberPairIndex stacks;
  EmberModuleId truncated;
  EmberModuleId no_stack;
};

EmberProfile *
ember_profile_new (void)
{
  EmberProfile *profile = g_atomic_rc_box_new0 (EmberProfile);

  profile->has_times = TRUE;
  profile->waits = EMBER_NONE;
  profile->storage = g_new0 (struct _EmberProfileStorage, 1);
  profile->storage->strings = g_string_chunk_new (4096);
  profile->storage->truncated = profile->storage->no_stack = EMBER_NONE;
  return profile;
}

EmberProfile *
ember_profile_ref (EmberProfile *profile)
{
  return g_atomic_rc_box_acquire (profile);
}

void
ember_profile_clear_rows (EmberProfile *profile)
{
  for (guint32 i = 0; i < profile->n_series; i++)
    ember_series_clear (&profile->series[i]);
  ember_slices_clear (&profile->slices);
  ember_points_clear (&profile->points);
  ember_marks_clear (&profile->marks);
}

static void
free_tables (EmberProfile *profile)
{
  ember_profile_clear_rows (profile);
  g_free (profile->modules);
  g_free (profile->frames);
  g_free (profile->stacks);
  g_free (profile->processes);
  g_free (profile->threads);
  g_free (profile->cpus);
  g_free (profile->series);
  g_free (profile->metrics);
  g_free (profile->outsiders);
  g_free (profile->totals);
  g_free (profile->tracks);
  g_free (profile->mark_kinds);
  g_free (profile->gaps);
  g_free (profile->diagnostics);
  g_free (profile->properties);
  g_free (profile->warnings);
  ember_pair_index_clear (&profile->storage->frames);
  ember_pair_index_clear (&profile->storage->stacks);
  g_string_chunk_free (profile->storage->strings);
}

static void
profile_clear (gpointer data)
{
  EmberProfile *profile = data;

  if (profile->storage->owner != NULL)
    ember_profile_unref (profile->storage->owner);
  else
    free_tables (profile);
  g_clear_pointer (&profile->names, ember_names_unref);
  g_clear_pointer (&profile->embedded, ember_embedded_unref);
  g_free (profile->storage);
}

void
ember_profile_unref (EmberProfile *profile)
{
  g_atomic_rc_box_release_full (profile, profile_clear);
}

const char *
ember_profile_intern (EmberProfile *profile, const char *text)
{
  return ember_strings_intern_text (profile->storage->strings, text);
}

EmberModuleId
ember_profile_add_module (EmberProfile *profile, const EmberModule *module)
{
  EmberModule copy = *module;
  const char *slash = strrchr (module->path, '/');

  copy.path = g_string_chunk_insert_const (profile->storage->strings, module->path);
  copy.name =
      ember_profile_intern (profile, slash != NULL && slash[1] != '\0' ? slash + 1 : module->path);
  copy.build_id = ember_profile_intern (profile, module->build_id);
  return ember_table_push (profile->modules, profile->n_modules, copy);
}

EmberProcessId
ember_profile_add_process (EmberProfile *profile, const EmberProcess *process)
{
  EmberProcess copy = *process;

  copy.name = ember_profile_intern (profile, process->name);
  copy.command_line = ember_profile_intern (profile, process->command_line);
  return ember_table_push (profile->processes, profile->n_processes, copy);
}

EmberThreadId
ember_profile_add_thread (EmberProfile *profile, const EmberThread *thread)
{
  EmberThread copy = *thread;

  copy.name = ember_profile_intern (profile, thread->name);
  return ember_table_push (profile->threads, profile->n_threads, copy);
}

void
ember_profile_add_cpu (EmberProfile *profile, EmberCpu cpu)
{
  guint32 place = profile->n_cpus;

  while (place > 0 && profile->cpus[place - 1] > cpu)
    place--;
  if (place > 0 && profile->cpus[place - 1] == cpu)
    return;

  guint32 last = ember_table_push (profile->cpus, profile->n_cpus, cpu);
  memmove (&profile->cpus[place + 1], &profile->cpus[place], (last - place) * sizeof cpu);
  profile->cpus[place] = cpu;
}

EmberSeriesId
ember_profile_add_series (EmberProfile *profile, guint n_weights)
{
  g_return_val_if_fail (n_weights <= EMBER_MAX_WEIGHTS, EMBER_NONE);

  EmberSeries series = { .n_weights = n_weights };
  return ember_table_push (profile->series, profile->n_series, series);
}

EmberMetricId
ember_profile_add_metric (EmberProfile *profile, const EmberMetric *metric)
{
  EmberMetric copy = *metric;

  copy.name = ember_profile_intern (profile, metric->name);
  return ember_table_push (profile->metrics, profile->n_metrics, copy);
}

EmberSeriesId
ember_profile_add_waits (EmberProfile *profile)
{
  g_return_val_if_fail (profile->waits == EMBER_NONE, profile->waits);

  profile->waits = ember_profile_add_series (profile, 1);
  profile->series[profile->waits].holds_waits = TRUE;
  return profile->waits;
}

guint32
ember_profile_add_outsider (EmberProfile *profile, const EmberOutsider *outsider)
{
  EmberOutsider copy = { outsider->pid, ember_profile_intern (profile, outsider->name) };

  return ember_table_push (profile->outsiders, profile->n_outsiders, copy);
}

guint32
ember_profile_add_total (EmberProfile *profile, const EmberTotal *total)
{
  EmberTotal copy = *total;

  copy.name = ember_profile_intern (profile, total->name);
  return ember_table_push (profile->totals, profile->n_totals, copy);
}

EmberTrackId
ember_profile_add_track (EmberProfile *profile, const EmberTrack *track)
{
  EmberTrack copy = *track;

  copy.label = ember_profile_intern (profile, track->label);
  return ember_table_push (profile->tracks, profile->n_tracks, copy);
}

EmberMarkKindId
ember_profile_add_mark_kind (EmberProfile *profile, const EmberMarkKind *kind)
{
  EmberMarkKind copy = { ember_profile_intern (profile, kind->group),
                         ember_profile_intern (profile, kind->name), kind->level };

  return ember_table_push (profile->mark_kinds, profile->n_mark_kinds, copy);
}

void
ember_profile_add_gap (EmberProfile *profile, const EmberGap *gap)
{
  ember_table_push (profile->gaps, profile->n_gaps, *gap);
}

void
ember_profile_add_warning (EmberProfile *profile, const char *text)
{
  const char *copy = ember_profile_intern (profile, text);

  for (guint32 i = 0; i < profile->n_warnings; i++)
    if (profile->warnings[i] == copy)
      return;
  ember_table_push (profile->warnings, profile->n_warnings, copy);
}

static EmberDiagnostic *
find_diagnostic (const EmberProfile *profile, const char *name)
{
  for (guint32 i = 0; i < profile->n_diagnostics; i++)
    if (g_str_equal (profile->diagnostics[i].name, name))
      return &profile->diagnostics[i];
  return NULL;
}

void
ember_profile_count (EmberProfile *profile, const char *diagnostic, guint64 increase)
{
  EmberDiagnostic *known = find_diagnostic (profile, diagnostic);

  if (known != NULL) {
    known->value += increase;
  } else {
    EmberDiagnostic row = { ember_profile_intern (profile, diagnostic), increase };
    ember_table_push (profile->diagnostics, profile->n_diagnostics, row);
  }
}

void
ember_profile_raise (EmberProfile *profile, const char *diagnostic, guint64 at_least)
{
  guint64 value = ember_profile_get_diagnostic (profile, diagnostic);

  ember_profile_count (profile, diagnostic, MAX (value, at_least) - value);
}

guint64
ember_profile_get_diagnostic (const EmberProfile *profile, const char *name)
{
  const EmberDiagnostic *known = find_diagnostic (profile, name);

  return known != NULL ? known->value : 0;
}

static EmberProperty *
find_property (const EmberProfile *profile, const char *key)
{
  for (guint32 i = 0; i < profile->n_properties; i++)
    if (g_str_equal (profile->properties[i].key, key))
      return &profile->properties[i];
  return NULL;
}

void
ember_profile_set_property (EmberProfile *profile, const char *key, const char *value)
{
  EmberProperty *known = find_property (profile, key);
  EmberProperty row = { ember_profile_intern (profile, key),
                        ember_profile_intern (profile, value) };

  if (known != NULL)
    *known = row;
  else
    ember_table_push (profile->properties, profile->n_properties, row);
}

const char *
ember_profile_get_property (const EmberProfile *profile, const char *key)
{
  const EmberProperty *known = find_property (profile, key);

  return known != NULL ? known->value : NULL;
}

EmberFrame *
ember_profile_grow_frames (EmberProfile *profile, guint32 n)
{
  profile->frames =
      ember_table_reserve (profile->frames, profile->n_frames, n, sizeof (EmberFrame));
  profile->n_frames += n;
  return profile->frames + (profile->n_frames - n);
}

EmberStack *
ember_profile_grow_stacks (EmberProfile *profile, guint32 n)
{
  profile->stacks =
      ember_table_reserve (profile->stacks, profile->n_stacks, n, sizeof (EmberStack));
  profile->n_stacks += n;
  return profile->stacks + (profile->n_stacks - n);
}

EmberFrameId
ember_profile_add_frame (EmberProfile *profile, EmberModuleId module, guint64 offset)
{
  EmberFrameId id =
      ember_pair_index_intern (&profile->storage->frames, module, offset, profile->n_frames);

  if (id == profile->n_frames)
    *ember_profile_grow_frames (profile, 1) = (EmberFrame){ offset, module };
  return id;
}

EmberStackId
ember_profile_add_stack (EmberProfile *profile, EmberStackId parent, EmberFrameId frame)
{
  EmberStackId id =
      ember_pair_index_intern (&profile->storage->stacks, frame, parent, profile->n_stacks);

  if (id == profile->n_stacks)
    *ember_profile_grow_stacks (profile, 1) = (EmberStack){ parent, frame };
  return id;
}

/* A root that is no code. @id is that of @module, once that has been added. */
static EmberStackId
add_note (EmberProfile *profile, EmberModuleId *id, EmberModule module, guint64 reason)
{
  if (*id == EMBER_NONE)
    *id = ember_profile_add_module (profile, &module);
  return ember_profile_add_stack (profile, EMBER_NONE,
                                  ember_profile_add_frame (profile, *id, reason));
}

EmberStackId
ember_profile_add_cut (EmberProfile *profile, EmberCut cut)
{
  return add_note (profile, &profile->storage->truncated,
                   (EmberModule){ .kind = EMBER_MODULE_TRUNCATED, .path = "[truncated]" }, cut);
}

EmberStackId
ember_profile_add_no_stack (EmberProfile *profile, EmberNoStack why)
{
  return add_note (profile, &profile->storage->no_stack,
                   (EmberModule){ .kind = EMBER_MODULE_NO_STACK, .path = "[no stack]" }, why);
}

const char *
ember_no_stack_get_name (EmberNoStack why)
{
  static const char *const names[EMBER_N_NO_STACKS] = {
    [EMBER_NO_STACK_NOT_RECORDED] = "[unknown: stack not recorded]",
    [EMBER_NO_STACK_AT_START] = "[unknown: already waiting]",
    [EMBER_NO_STACK_MISSED] = "[unknown: stack missed]",
    [EMBER_NO_STACK_NEW_THREAD] = "[new thread]",
  };

  return names[why];
}

/* What a profile with times lasts at least, for the tables whose rows are not samples. */
static gint64
find_last_end (const EmberProfile *profile)
{
  const EmberSeries *waits = profile->waits != EMBER_NONE ? &profile->series[profile->waits] : NULL;
  gint64 end_ns = 0;

  for (gsize i = 0; waits != NULL && i < waits->len; i++)
    end_ns = MAX (end_ns, waits->time_ns[i] + (gint64) waits->weights[0][i]);
  for (gsize i = 0; i < profile->marks.len; i++)
    end_ns = MAX (end_ns, profile->marks.time_ns[i] + MAX (profile->marks.duration_ns[i], 1));
  return end_ns;
}

void
ember_profile_freeze (EmberProfile *profile)
{
  for (guint32 i = 0; i < profile->n_series; i++) {
    EmberSeries *series = &profile->series[i];
    ember_series_sort (series);
    if (profile->has_times && series->len > 0)
      profile->duration_ns = MAX (profile->duration_ns, series->time_ns[series->len - 1] + 1);
  }
  if (profile->waits != EMBER_NONE)
    ember_series_join_waits (&profile->series[profile->waits], profile->n_threads);
  if (profile->has_times)
    profile->duration_ns = MAX (profile->duration_ns, find_last_end (profile));
  ember_slices_sort (&profile->slices);
  ember_points_sort (&profile->points, profile->tracks, profile->n_tracks);
  ember_marks_sort (&profile->marks);
  ember_pair_index_clear (&profile->storage->frames);
  ember_pair_index_clear (&profile->storage->stacks);
}

EmberProfile *
ember_profile_with_names (EmberProfile *profile, EmberNames *names)
{
  g_return_val_if_fail (names->n_frames == profile->n_frames, NULL);
  g_return_val_if_fail (names->n_modules == profile->n_modules, NULL);

  EmberProfile *named = g_atomic_rc_box_dup (sizeof *profile, profile);
  EmberProfile *owner = profile->storage->owner;

  named->names = ember_names_ref (names);
  if (named->embedded != NULL)
    ember_embedded_ref (named->embedded);
  named->storage = g_new0 (struct _EmberProfileStorage, 1);
  named->storage->owner = ember_profile_ref (owner != NULL ? owner : profile);
  return named;
}

EmberProfile *
ember_profile_with_embedded (EmberProfile *profile, EmberEmbedded *embedded)
{
  EmberProfile *copy = ember_profile_with_names (profile, profile->names);

  g_clear_pointer (&copy->embedded, ember_embedded_unref);
  copy->embedded = ember_embedded_ref (embedded);
  return copy;
}

EmberMetricId
ember_profile_find_metric (const EmberProfile *profile, const char *name)
{
  for (EmberMetricId i = 0; i < profile->n_metrics; i++)
    if (g_str_equal (profile->metrics[i].name, name))
      return i;
  return EMBER_NONE;
}

gboolean
ember_total_get_value (const EmberTotal *total, guint64 *value)
{
  if (total->running_ns == 0)
    return FALSE;

  /* The product of a count and a time outgrows 64 bits within seconds. */
  unsigned __int128 scaled = (unsigned __int128) total->raw *
                             MAX (total->enabled_ns, total->running_ns) / total->running_ns;
  *value = (guint64) MIN (scaled, G_MAXUINT64);
  return TRUE;
}

/* A program is the user's own wherever it is installed: they chose to profile it. */
static gboolean
is_installed_library (const EmberModule *module)
{
  static const char *const prefixes[] = { "/usr/",       "/lib",        "/app/",
                                          "/nix/store/", "/gnu/store/", "/snap/" };

  if (!g_str_has_suffix (module->name, ".so") && strstr (module->name, ".so.") == NULL)
    return FALSE;
  for (gsize i = 0; i < G_N_ELEMENTS (prefixes); i++)
    if (g_str_has_prefix (module->path, prefixes[i]))
      return TRUE;
  return strstr (module->path, "/site-packages/") != NULL;
}

EmberOrigin
ember_module_get_origin (const EmberModule *module)
{
  switch (module->kind) {
  case EMBER_MODULE_FILE:
    return is_installed_library (module) ? EMBER_ORIGIN_LIBRARY : EMBER_ORIGIN_OWN;
  case EMBER_MODULE_VDSO:
    return EMBER_ORIGIN_LIBRARY;
  case EMBER_MODULE_KERNEL:
    return EMBER_ORIGIN_KERNEL;
  case EMBER_MODULE_JIT:
    return EMBER_ORIGIN_JIT;
  default:
    return EMBER_ORIGIN_NONE;
  }
}

const char *
ember_unit_get_name (EmberUnit unit)
{
  static const char *const names[EMBER_N_UNITS] = { "nanoseconds", "bytes", "count" };

  return names[unit];
}
