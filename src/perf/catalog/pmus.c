#include "perf/catalog/pmus.h"

#include <glib/gi18n.h>
#include <string.h>

#include "perf/catalog/ranges.h"

/* @folder and @suffix may be empty. NULL if there is no such file. */
static char *
read_text (const EmberPmu *pmu, const char *folder, const char *name, const char *suffix)
{
  g_autofree char *path = g_strconcat (pmu->path, "/", folder, "/", name, suffix, NULL);
  char *text = NULL;

  return g_file_get_contents (path, &text, NULL, NULL) ? g_strstrip (text) : NULL;
}

static int
compare_names (gconstpointer a, gconstpointer b)
{
  return strverscmp (*(char *const *) a, *(char *const *) b);
}

static GPtrArray *
list_folder (const char *parent, const char *folder)
{
  g_autofree char *path = g_build_filename (parent, folder, NULL);
  g_autoptr (GDir) dir = g_dir_open (path, 0, NULL);
  GPtrArray *names = g_ptr_array_new_null_terminated (1, g_free, TRUE);

  for (const char *name; dir != NULL && (name = g_dir_read_name (dir)) != NULL;)
    g_ptr_array_add (names, g_strdup (name));
  g_ptr_array_sort (names, compare_names);
  return names;
}

static void
free_pmu (gpointer data)
{
  EmberPmu *pmu = data;

  g_free (pmu->name);
  g_free (pmu->path);
  g_clear_pointer (&pmu->cpus, g_array_unref);
  g_free (pmu);
}

static gboolean
describe_pmu (EmberPmu *pmu)
{
  g_autofree char *type = read_text (pmu, "", "type", "");
  g_autofree char *cpus = read_text (pmu, "", "cpus", "");
  g_autofree char *mask = read_text (pmu, "", "cpumask", "");
  guint64 number;

  if (type == NULL || !g_ascii_string_to_unsigned (type, 10, 0, G_MAXUINT32, &number, NULL))
    return FALSE;
  pmu->type = (guint32) number;
  pmu->is_core = cpus != NULL || g_str_equal (pmu->name, "cpu");
  pmu->is_cpu_wide = !pmu->is_core && mask != NULL;
  if (cpus != NULL || pmu->is_cpu_wide)
    pmu->cpus = ember_ranges_parse (cpus != NULL ? cpus : mask);
  return pmu->type != PERF_TYPE_SOFTWARE && pmu->type != PERF_TYPE_TRACEPOINT;
}

GPtrArray *
ember_pmus_read (const char *folder)
{
  g_autoptr (GPtrArray) names = list_folder (folder, "");
  GPtrArray *pmus = g_ptr_array_new_with_free_func (free_pmu);

  for (guint i = 0; i < names->len; i++) {
    EmberPmu *pmu = g_new0 (EmberPmu, 1);

    pmu->name = g_strdup (names->pdata[i]);
    pmu->path = g_build_filename (folder, pmu->name, NULL);
    if (describe_pmu (pmu))
      g_ptr_array_add (pmus, pmu);
    else
      free_pmu (pmu);
  }
  return pmus;
}

guint
ember_pmus_count_cores (const GPtrArray *pmus)
{
  guint n = 0;

  for (guint i = 0; i < pmus->len; i++)
    n += ((const EmberPmu *) pmus->pdata[i])->is_core ? 1 : 0;
  return n;
}

const EmberPmu *
ember_pmus_find_type (const GPtrArray *pmus, guint32 type)
{
  for (guint i = 0; i < pmus->len; i++)
    if (((const EmberPmu *) pmus->pdata[i])->type == type)
      return pmus->pdata[i];
  return NULL;
}

static gboolean
is_instance_of (const char *instance, const char *name)
{
  if (!g_str_has_prefix (instance, name))
    return FALSE;

  const char *rest = instance + strlen (name);
  return *rest == '\0' ||
         (*rest == '_' && g_ascii_string_to_unsigned (rest + 1, 10, 0, G_MAXUINT, NULL, NULL));
}

gboolean
ember_pmu_is_called (const EmberPmu *pmu, const char *name)
{
  return is_instance_of (pmu->name, name) ||
         (g_str_has_prefix (pmu->name, "uncore_") &&
          is_instance_of (pmu->name + strlen ("uncore_"), name));
}

static gboolean
is_event_file (const char *name)
{
  return !g_str_has_suffix (name, ".scale") && !g_str_has_suffix (name, ".unit") &&
         !g_str_has_suffix (name, ".per-pkg") && !g_str_has_suffix (name, ".snapshot");
}

/* The file's name, which may differ from @name in case. */
static char *
find_event (const EmberPmu *pmu, const char *name)
{
  g_autoptr (GPtrArray) names = list_folder (pmu->path, "events");

  for (guint i = 0; i < names->len; i++)
    if (g_ascii_strcasecmp (names->pdata[i], name) == 0 && is_event_file (names->pdata[i]))
      return g_strdup (names->pdata[i]);
  return NULL;
}

gboolean
ember_pmu_has_event (const EmberPmu *pmu, const char *name)
{
  g_autofree char *found = find_event (pmu, name);

  return found != NULL;
}

gboolean
ember_parse_raw_code (const char *text, guint64 *code)
{
  return text[0] == 'r' &&
         g_ascii_string_to_unsigned (text + (g_str_has_prefix (text, "r0x") ? 3 : 1), 16, 0,
                                     G_MAXUINT64, code, NULL);
}

gboolean
ember_parse_term_value (const char *text, guint64 *value)
{
  gboolean is_hex = g_ascii_strncasecmp (text, "0x", 2) == 0;

  return g_ascii_string_to_unsigned (text + (is_hex ? 2 : 0), is_hex ? 16 : 10, 0, G_MAXUINT64,
                                     value, NULL);
}

static uint64_t *
find_config (EmberEventSpec *spec, const char *name)
{
  return g_str_equal (name, "config")    ? &spec->config
         : g_str_equal (name, "config1") ? &spec->config1
         : g_str_equal (name, "config2") ? &spec->config2
                                         : NULL;
}

static void
refuse_term (const EmberPmu *pmu, const char *term, GError **error)
{
  g_autoptr (GPtrArray) events = list_folder (pmu->path, "events");
  g_autoptr (GPtrArray) fields = list_folder (pmu->path, "format");
  g_autoptr (GPtrArray) entries = ember_event_entries_new ();
  g_autofree char *known = g_strjoinv (", ", (char **) fields->pdata);

  g_ptr_array_extend_and_steal (events, g_steal_pointer (&fields));
  for (guint i = 0; i < events->len; i++)
    ember_event_entries_add (entries, EMBER_EVENT_KIND_PMU, g_strdup (events->pdata[i]), NULL);

  const char *suggestion = ember_event_entries_suggest (entries, term);
  if (suggestion != NULL)
    g_set_error (error, G_IO_ERROR, G_IO_ERROR_INVALID_ARGUMENT,
                 _ ("The PMU %s has no event or field “%s”. Did you mean “%s”?"), pmu->name, term,
                 suggestion);
  else
    g_set_error (error, G_IO_ERROR, G_IO_ERROR_INVALID_ARGUMENT,
                 _ ("The PMU %s has no event or field “%s”. Its fields are: %s."), pmu->name, term,
                 known[0] != '\0' ? known : "config");
}

/* A format reads "config:0-7,32-35": the value's bits go there, the lowest first. */
static gboolean
set_field (const EmberPmu *pmu, const char *field, guint64 value, EmberEventSpec *spec,
           GError **error)
{
  g_autofree char *format = find_config (spec, field) != NULL
                                ? g_strconcat (field, ":0-63", NULL)
                                : read_text (pmu, "format", field, "");
  if (format == NULL) {
    refuse_term (pmu, field, error);
    return FALSE;
  }

  g_auto (GStrv) parts = g_strsplit (format, ":", 2);
  uint64_t *config = g_strv_length (parts) == 2 ? find_config (spec, parts[0]) : NULL;
  g_autoptr (GArray) bits = config != NULL ? ember_ranges_parse (parts[1]) : NULL;
  if (bits == NULL) {
    g_set_error (error, G_IO_ERROR, G_IO_ERROR_INVALID_ARGUMENT,
                 _ ("The field “%s” of the PMU %s has a format that Emberline cannot set: “%s”."),
                 field, pmu->name, format);
    return FALSE;
  }
  if (bits->len < 64 && value >> bits->len != 0) {
    g_set_error (error, G_IO_ERROR, G_IO_ERROR_INVALID_ARGUMENT,
                 _ ("The field “%s” of the PMU %s holds at most %llu."), field, pmu->name,
                 (1ULL << bits->len) - 1);
    return FALSE;
  }
  for (guint i = 0; i < bits->len; i++, value >>= 1) {
    int bit = g_array_index (bits, int, i) % 64;
    *config = (*config & ~(G_GUINT64_CONSTANT (1) << bit)) | (value & 1) << bit;
  }
  return TRUE;
}

static gboolean
apply_term (const EmberPmu *pmu, const char *term, EmberEventSpec *spec, GError **error)
{
  const char *equals = strchr (term, '=');
  g_autofree char *field = g_strndup (term, strcspn (term, "="));
  guint64 value = 1;

  if (equals == NULL && ember_parse_raw_code (term, &value))
    return set_field (pmu, "config", value, spec, error);
  if (equals != NULL && !ember_parse_term_value (equals + 1, &value)) {
    g_set_error (error, G_IO_ERROR, G_IO_ERROR_INVALID_ARGUMENT,
                 _ ("The field “%s” of the PMU %s needs a number, as in %s=0x1."), field, pmu->name,
                 field);
    return FALSE;
  }
  return set_field (pmu, field, value, spec, error);
}

/* An event's file may leave a field to the user, as in "core=?". */
static gboolean
is_filled_in (const char *term, char **given)
{
  for (; g_str_has_suffix (term, "=?") && *given != NULL; given++)
    if (strncmp (*given, term, strlen (term) - 1) == 0)
      return TRUE;
  return FALSE;
}

static gboolean
apply_event (const EmberPmu *pmu, const char *name, char **given, EmberEvent *event, GError **error)
{
  g_autofree char *text = read_text (pmu, "events", name, "");
  g_autofree char *scale = read_text (pmu, "events", name, ".scale");
  g_auto (GStrv) terms = g_strsplit (text != NULL ? text : name, ",", -1);

  for (char **term = terms; *term != NULL; term++)
    if (!is_filled_in (g_strstrip (*term), given) && !apply_term (pmu, *term, &event->spec, error))
      return FALSE;
  if (scale != NULL && g_ascii_strtod (scale, NULL) > 0)
    event->scale = g_ascii_strtod (scale, NULL);
  g_free (event->unit);
  event->unit = read_text (pmu, "events", name, ".unit");
  return TRUE;
}

gboolean
ember_pmu_encode (const EmberPmu *pmu, char **terms, EmberEvent *event, GError **error)
{
  g_autoptr (GPtrArray) fields = g_ptr_array_new ();

  /* Fields come last, to override those of an event wherever they stand. */
  event->spec.type = pmu->type;
  for (char **term = terms; *term != NULL; term++) {
    g_autofree char *name = find_event (pmu, *term);

    if (name == NULL)
      g_ptr_array_add (fields, *term);
    else if (!apply_event (pmu, name, terms, event, error))
      return FALSE;
  }
  for (guint i = 0; i < fields->len; i++)
    if (!apply_term (pmu, fields->pdata[i], &event->spec, error))
      return FALSE;
  return TRUE;
}

static void
list_pmu (const EmberPmu *pmu, GPtrArray *entries)
{
  g_autoptr (GPtrArray) names = list_folder (pmu->path, "events");

  for (guint i = 0; i < names->len; i++) {
    const char *name = names->pdata[i];
    g_autofree char *terms = is_event_file (name) ? read_text (pmu, "events", name, "") : NULL;
    if (terms == NULL)
      continue;

    g_autofree char *unit = read_text (pmu, "events", name, ".unit");
    GString *text = g_string_new (NULL);
    g_string_printf (text, pmu->is_cpu_wide ? _ ("%s, for whole CPUs only") : "%s", terms);
    if (unit != NULL)
      g_string_append_printf (text, " (%s)", unit);
    ember_event_entries_add (entries, EMBER_EVENT_KIND_PMU,
                             g_strdup_printf ("%s/%s/", pmu->name, name),
                             g_string_free (text, FALSE));
  }
}

void
ember_pmus_list (const GPtrArray *pmus, GPtrArray *entries)
{
  for (guint i = 0; i < pmus->len; i++)
    if (!ember_spec_refuses_pmu (((const EmberPmu *) pmus->pdata[i])->name))
      list_pmu (pmus->pdata[i], entries);
}
