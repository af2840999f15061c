#include <glib/gstdio.h>

#include "analysis/rebuild/rebuild.h"
#include "export/export.h"
#include "fuzz/fuzz.h"
#include "fuzz/own-files.h"
#include "fuzz/uses.h"
#include "store/store.h"
#include "symbols/symbolizer.h"

#define N_TRANSFORM_KINDS (EMBER_TRANSFORM_OWN_CODE + 1)

static void
replace (EmberQuery **query, EmberQuery *newer)
{
  ember_query_unref (*query);
  *query = newer;
}

static EmberQuery *
pick_query (const FuzzScene *scene)
{
  const EmberProfile *profile = scene->profile;
  EmberQuery *query = ember_query_new ();

  replace (&query, ember_query_with_metric (query, fuzz_pick (scene, profile->n_metrics)));
  replace (&query, ember_query_with_grouping (query, fuzz_pick (scene, EMBER_GROUP_THREADS + 1)));
  replace (&query, ember_query_with_inverted (query, fuzz_pick (scene, 4) == 0));
  if (fuzz_pick (scene, 4) == 0 && profile->has_times)
    replace (&query, ember_query_with_range (query, profile->duration_ns / 4,
                                             profile->duration_ns / 4 * 3 + 1));
  if (fuzz_pick (scene, 8) == 0 && profile->n_threads > 0)
    replace (&query, ember_query_with_threads (
                         query, &(guint32){ fuzz_pick (scene, profile->n_threads) }, 1));
  if (fuzz_pick (scene, 8) == 0 && profile->n_cpus > 0)
    replace (&query, ember_query_with_cpus (query, &(guint32){ profile->cpus[0] }, 1));
  if (fuzz_pick (scene, 3) == 0 && scene->function != EMBER_NONE) {
    EmberTransform transform = ember_transform_for_function (
        fuzz_pick (scene, N_TRANSFORM_KINDS), &profile->names->functions[scene->function]);

    replace (&query, ember_query_with_transform (query, &transform));
  }
  return query;
}

/* The reader checks every index and time, so it also judges what an importer has made. */
static void
export_database (const FuzzScene *scene, const EmberExportFormat *format)
{
  g_autoptr (EmberQuery) query = ember_query_with_inverted (scene->tree->query, FALSE);
  g_autoptr (EmberQuery) all = ember_query_new ();
  g_autofree char *path = fuzz_get_own_path ("/export");
  g_autoptr (GError) error = NULL;
  EmberExport export = { .profile = scene->profile, .query = fuzz_pick (scene, 2) ? query : all };

  if (ember_export_to_file (format, &export, path, TRUE, &error) &&
      (format->flags & EMBER_FORMAT_CAPTURE)) {
    EmberProfile *again = ember_store_read (path, NULL, &error);

    g_clear_pointer (&again, ember_profile_unref);
  }
  g_unlink (path);
  g_assert_no_error (error);
}

static void
use_exports (const FuzzScene *scene, gboolean everything)
{
  for (const EmberExportFormat *format = ember_export_get_formats (); format->name != NULL;
       format++) {
    /* A database takes as long as ten runs without one. */
    if (fuzz_pick (scene, format->write != NULL ? 6 : 40) != 0 && !everything)
      continue;
    if (format->write != NULL)
      format->write (&(EmberExport){ .profile = scene->profile, .query = scene->tree->query },
                     scene->out);
    else
      export_database (scene, format);
  }
}

static void
use_merge (const FuzzScene *scene)
{
  const EmberMergeInput inputs[] = { { scene->profile, "one" }, { scene->profile, "two" } };
  g_autoptr (GError) error = NULL;
  g_autoptr (EmberProfile) merged =
      ember_profile_merge (inputs, G_N_ELEMENTS (inputs), NULL, &error);

  if (merged == NULL)
    fuzz_check_refusal (error);
}

static EmberProfile *
name (EmberProfile *profile)
{
  if (profile->names != NULL)
    return ember_profile_ref (profile);

  g_autoptr (EmberSymbolizer) symbolizer = ember_symbolizer_new (NULL);
  g_autoptr (EmberNames) names =
      ember_symbolizer_name (symbolizer, profile, NULL, NULL, NULL, NULL);
  return ember_profile_with_names (profile, names);
}

/* Not instrumented: the fuzzer has nothing to learn from it. */
__attribute__ ((no_sanitize ("coverage", "address", "undefined"))) static guint32
hash (FuzzInput input)
{
  guint32 sum = 0;

  for (gsize i = 0; i < input.size; i++)
    sum = sum * 31 + input.data[i];
  return sum;
}

static ssize_t
discard (void *cookie, const char *bytes, size_t size)
{
  return (ssize_t) size;
}

static void
use_scene (FuzzScene *scene, gboolean everything)
{
  static FuzzUse *const uses[] = {
    fuzz_use_flame_graph, fuzz_use_tables,     fuzz_use_reports,    fuzz_use_summaries,
    fuzz_use_waits,       fuzz_use_annotation, fuzz_use_comparison, fuzz_use_timeline,
    fuzz_use_stack_chart, fuzz_use_heat_map,   fuzz_use_marks,      use_merge,
  };
  guint32 n_functions = scene->profile->names->n_functions;

  scene->function = n_functions > 0 ? fuzz_pick (scene, n_functions) : EMBER_NONE;

  g_autoptr (EmberQuery) query = pick_query (scene);
  g_autoptr (EmberCallTree) tree = ember_analyzer_build_tree (scene->analyzer, query, NULL);

  scene->tree = tree;
  for (gsize i = 0; i < G_N_ELEMENTS (uses); i++)
    if (fuzz_pick (scene, 6) == 0 || everything)
      uses[i](scene);
  use_exports (scene, everything);
}

void
fuzz_use_profile (EmberProfile *profile, FuzzInput input)
{
  gboolean everything = g_getenv ("FUZZ_EVERYTHING") != NULL;
  g_autoptr (EmberProfile) named = name (profile);
  g_autoptr (EmberAnalyzer) analyzer = ember_analyzer_new (named);
  g_autoptr (GRand) random = g_rand_new_with_seed (hash (input));
  FuzzScene scene = { .profile = named,
                      .analyzer = analyzer,
                      .random = random,
                      .out = fopencookie (NULL, "w", (cookie_io_functions_t){ .write = discard }) };

  g_assert_cmpuint (profile->n_metrics, >, 0);
  for (guint round = 0; round < (everything ? 3 : 1); round++)
    use_scene (&scene, everything);
  fclose (scene.out);
}
