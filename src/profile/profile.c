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
};

EmberProfile *
ember_profile_new (void)
{
  EmberProfile *profile = g_atomic_rc_box_new0 (EmberProfile);

  profile->has_times = TRUE;
  profile->storage = g_new0 (struct _EmberProfileStorage, 1);
  profile->storage->strings = g_string_chunk_new (4096);
  profile->storage->truncated = EMBER_NONE;
  return profile;
}

EmberProfile *
ember_profile_ref (EmberProfile *profile)
{
  return g_atomic_rc_box_acquire (profile);
}

static void
free_tables (EmberProfile *profile)
{
  for (guint32 i = 0; i < profile->n_series; i++)
    ember_series_clear (&profile->series[i]);
  ember_slices_clear (&profile->slices);
  g_free (profile->modules);
  g_free (profile->frames);
  g_free (profile->stacks);
  g_free (profile->processes);
  g_free (profile->threads);
  g_free (profile->cpus);
  g_free (profile->series);
  g_free (profile->metrics);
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

EmberStackId
ember_profile_add_cut (EmberProfile *profile, EmberCut cut)
{
  if (profile->storage->truncated == EMBER_NONE) {
    EmberModule module = { .kind = EMBER_MODULE_TRUNCATED, .path = "[truncated]" };
    profile->storage->truncated = ember_profile_add_module (profile, &module);
  }

  EmberFrameId frame = ember_profile_add_frame (profile, profile->storage->truncated, cut);
  return ember_profile_add_stack (profile, EMBER_NONE, frame);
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
  ember_slices_sort (&profile->slices);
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
