#include "perf/catalog/model.h"

#include <glib/gi18n.h>
#include <perfmon/pfmlib_perf_event.h>
#include <string.h>

/* The library makes no promise about threads. */
G_LOCK_DEFINE_STATIC (library);

/* Of pfm_pmu_info_t. Leaves out the library's copy of the kernel's generic events. */
static GArray *
list_pmus (void)
{
  GArray *pmus = g_array_new (FALSE, FALSE, sizeof (pfm_pmu_info_t));

  if (pfm_initialize () != PFM_SUCCESS)
    return pmus;
  for (int pmu = PFM_PMU_NONE; pmu < PFM_PMU_MAX; pmu++) {
    pfm_pmu_info_t info = { .size = sizeof info };

    if (pfm_get_pmu_info ((pfm_pmu_t) pmu, &info) == PFM_SUCCESS && info.is_present &&
        info.type != PFM_PMU_TYPE_OS_GENERIC)
      g_array_append_val (pmus, info);
  }
  return pmus;
}

static int
encode (const pfm_pmu_info_t *pmu, const char *name, EmberEventSpec *spec)
{
  struct perf_event_attr attr = { .size = sizeof attr };
  pfm_perf_encode_arg_t encoding = { .attr = &attr, .size = sizeof encoding };
  const char *colons = strstr (name, "::");
  g_autofree char *prefix = g_strconcat (pmu->name, "::", NULL);

  if (colons != NULL && g_ascii_strncasecmp (name, prefix, strlen (prefix)) != 0)
    return PFM_ERR_NOTFOUND;

  g_autofree char *full = g_strconcat (prefix, colons != NULL ? colons + 2 : name, NULL);
  int result = pfm_get_os_event_encoding (full, PFM_PLM0 | PFM_PLM3 | PFM_PLMH,
                                          PFM_OS_PERF_EVENT_EXT, &encoding);
  *spec = (EmberEventSpec){
    .type = attr.type,
    .config = attr.config,
    .config1 = attr.config1,
    .config2 = attr.config2,
    .precise = attr.precise_ip,
    .period = attr.freq ? 0 : attr.sample_period,
    .frequency_hz = attr.freq ? attr.sample_freq : 0,
  };
  if (attr.exclude_user != attr.exclude_kernel)
    spec->flags =
        EMBER_SPEC_NO_HYPERVISOR | (attr.exclude_user ? EMBER_SPEC_NO_USER : EMBER_SPEC_NO_KERNEL);
  return result;
}

static gboolean
has_type (const GArray *specs, guint32 type)
{
  for (guint i = 0; i < specs->len; i++)
    if (g_array_index (specs, EmberEventSpec, i).type == type)
      return TRUE;
  return FALSE;
}

GArray *
ember_model_encode (const char *name, GError **error)
{
  g_autoptr (GArray) specs = g_array_new (FALSE, FALSE, sizeof (EmberEventSpec));
  int failure = PFM_ERR_NOTFOUND;

  G_LOCK (library);
  g_autoptr (GArray) pmus = list_pmus ();
  /* The model's own table first: x86 has a second, of what all models share. */
  for (int is_default = 1; is_default >= 0; is_default--) {
    for (guint i = 0; i < pmus->len; i++) {
      const pfm_pmu_info_t *pmu = &g_array_index (pmus, pfm_pmu_info_t, i);
      EmberEventSpec spec;
      int result = pmu->is_dfl == is_default ? encode (pmu, name, &spec) : PFM_ERR_NOTFOUND;

      if (result == PFM_SUCCESS && !has_type (specs, spec.type))
        g_array_append_val (specs, spec);
      else if (result != PFM_SUCCESS && failure == PFM_ERR_NOTFOUND)
        failure = result;
    }
  }
  G_UNLOCK (library);

  if (specs->len > 0 || failure == PFM_ERR_NOTFOUND)
    return g_steal_pointer (&specs);
  g_set_error (error, G_IO_ERROR, G_IO_ERROR_INVALID_ARGUMENT,
               _ ("The event “%s” cannot be encoded: %s."), name, pfm_strerror (failure));
  return NULL;
}

static void
list_event (const pfm_pmu_info_t *pmu, int index, GHashTable *seen, GPtrArray *entries)
{
  pfm_event_info_t event = { .size = sizeof event };
  guint n_before = entries->len;

  if (pfm_get_event_info (index, PFM_OS_PERF_EVENT, &event) != PFM_SUCCESS)
    return;

  g_autofree char *name = pmu->type == PFM_PMU_TYPE_CORE
                              ? g_strdup (event.name)
                              : g_strconcat (pmu->name, "::", event.name, NULL);
  gboolean has_masks = FALSE;
  for (int i = 0; i < event.nattrs; i++) {
    pfm_event_attr_info_t mask = { .size = sizeof mask };

    if (pfm_get_event_attr_info (index, i, PFM_OS_PERF_EVENT, &mask) == PFM_SUCCESS &&
        mask.type == PFM_ATTR_UMASK) {
      has_masks = TRUE;
      ember_event_entries_add (entries, EMBER_EVENT_KIND_MODEL,
                               g_strconcat (name, ":", mask.name, NULL),
                               g_strconcat (event.desc, " — ", mask.desc, NULL));
    }
  }
  if (!has_masks)
    ember_event_entries_add (entries, EMBER_EVENT_KIND_MODEL, g_strdup (name),
                             g_strdup (event.desc));

  /* Core types share most of their names. */
  for (guint i = entries->len; i-- > n_before;)
    if (!g_hash_table_add (seen, g_strdup (((EmberEventEntry *) entries->pdata[i])->name)))
      g_ptr_array_remove_index (entries, i);
}

void
ember_model_list (GPtrArray *entries)
{
  g_autoptr (GHashTable) seen = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);

  G_LOCK (library);
  g_autoptr (GArray) pmus = list_pmus ();
  for (guint i = 0; i < pmus->len; i++) {
    const pfm_pmu_info_t *pmu = &g_array_index (pmus, pfm_pmu_info_t, i);

    for (int index = pmu->first_event; index != -1; index = pfm_get_event_next (index))
      list_event (pmu, index, seen, entries);
  }
  G_UNLOCK (library);
}
