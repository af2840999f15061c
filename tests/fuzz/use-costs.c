/* The views that show costs without regard to time. */
#include "analysis/breakdown.h"
#include "analysis/compare/comparison.h"
#include "analysis/health.h"
#include "analysis/heap.h"
#include "analysis/layout/flame-layout.h"
#include "analysis/layout/node-match.h"
#include "analysis/layout/outline.h"
#include "analysis/layout/short-name.h"
#include "analysis/overview.h"
#include "analysis/processes.h"
#include "analysis/rebuild/rebuild.h"
#include "analysis/search.h"
#include "analysis/totals.h"
#include "analysis/tree-text.h"
#include "analysis/waits/pools.h"
#include "analysis/waits/sentences.h"
#include "document/annotation.h"
#include "export/sheets/views.h"
#include "fuzz/fuzz.h"
#include "fuzz/uses.h"

void
fuzz_use_flame_graph (const FuzzScene *scene)
{
  EmberCallTree *tree = scene->tree;
  EmberNodeId node = fuzz_pick (scene, tree->n_nodes);
  g_autoptr (EmberFlameLayout) layout =
      ember_flame_layout_new (tree, fuzz_pick (scene, 2) ? node : EMBER_ROOT_NODE, 1000, 0.5);

  ember_search_unref (ember_search_new (tree, "a", FALSE, NULL));
  for (EmberFlameStep step = 0; step <= EMBER_FLAME_CHILD; step++)
    ember_flame_layout_step (layout, tree, node, step);
  for (EmberNameLength length = 0; length < EMBER_N_NAME_LENGTHS; length++)
    g_free (ember_name_shorten (ember_call_tree_get_name (tree, node), length));
  ember_node_match (tree, node, tree->top_down);
  g_free (ember_call_tree_spell_stack (tree, node));
  g_free (ember_call_tree_spell_subtree (tree, node));
}

void
fuzz_use_tables (const FuzzScene *scene)
{
  g_autoptr (EmberOutline) outline = ember_outline_new ();
  g_autoptr (EmberFunctionCosts) costs = ember_function_costs_new (scene->tree);
  guint64 whole;
  g_autoptr (GArray) processes = ember_list_process_rows (scene->tree, &whole);

  g_array_unref (ember_function_costs_sort (costs, fuzz_pick (scene, EMBER_SORT_MODULE + 1), TRUE));
  ember_outline_set_tree (outline, scene->tree);
  ember_outline_reveal (outline, fuzz_pick (scene, scene->tree->n_nodes));
  ember_outline_get_n_rows (outline);
  ember_process_rows_arrange (processes, scene->profile, "",
                              fuzz_pick (scene, EMBER_N_PROCESS_KEYS), TRUE);
  for (guint32 i = 0; i < scene->profile->n_processes; i++) {
    ember_process_format_start (&scene->profile->processes[i]);
    ember_process_format_lifetime (scene->profile, &scene->profile->processes[i]);
  }
  if (scene->function != EMBER_NONE)
    g_array_unref (ember_find_functions (scene->profile->names, "f"));
}

void
fuzz_use_reports (const FuzzScene *scene)
{
  static EmberView *const of_all[] = { ember_view_functions, ember_view_lines, ember_view_processes,
                                       ember_view_threads,   ember_view_cpus,  ember_view_tree,
                                       ember_view_modules };
  static EmberView *const of_one[] = { ember_view_callers, ember_view_callees,
                                       ember_view_hottest_lines, ember_view_threads };
  EmberFunctionId function = scene->function;
  EmberViewRequest request = { .tree = scene->tree };
  g_autoptr (EmberSheet) all = of_all[fuzz_pick (scene, G_N_ELEMENTS (of_all))](&request);

  ember_sheet_print_json (all, scene->out);
  if (function == EMBER_NONE)
    return;
  request.functions = &(EmberIdSet){ &function, 1 };

  g_autoptr (EmberSheet) one = of_one[fuzz_pick (scene, G_N_ELEMENTS (of_one))](&request);
  ember_sheet_print_csv (one, scene->out);
}

void
fuzz_use_summaries (const FuzzScene *scene)
{
  g_autoptr (EmberOverview) overview = ember_overview_new (scene->profile);
  g_autoptr (EmberQuality) quality = ember_quality_new (scene->tree);

  g_assert_true (overview == NULL || g_utf8_validate (overview->text, -1, NULL));
  g_free (ember_quality_to_string (quality));
  g_free (ember_heap_summarise (scene->profile));
  g_array_unref (ember_health_describe (scene->profile, quality));
  g_array_unref (ember_describe_totals (scene->profile));
}

void
fuzz_use_waits (const FuzzScene *scene)
{
  const EmberWaitKinds *kinds = scene->tree->wait_kinds;
  g_autoptr (GArray) wakers = ember_find_wakers (scene->tree, NULL, NULL);

  for (guint i = 0; i < wakers->len; i++) {
    const EmberWakerRow *row = &g_array_index (wakers, EmberWakerRow, i);

    g_assert_nonnull (ember_waker_row_get_name (scene->profile, row));
    g_free (ember_describe_waker_row (scene->profile, row));
    if (ember_waker_row_has_thread (row))
      g_free (ember_describe_waker_in_full (scene->profile, row));
  }
  ember_pool_wakers (scene->profile, wakers);
  if (kinds != NULL && kinds->waits->len > 0)
    g_free (ember_describe_wait (kinds, fuzz_pick (scene, kinds->waits->len)));
}

void
fuzz_use_annotation (const FuzzScene *scene)
{
  EmberFunctionId function = scene->function;

  if (function == EMBER_NONE)
    return;

  g_autoptr (EmberAnnotator) annotator = ember_annotator_new ();
  g_autoptr (EmberAnnotation) annotation = ember_annotate (
      annotator, scene->tree, &(EmberIdSet){ &function, 1 }, &(EmberAnnotateOptions){ 0 });

  for (guint i = 0; i < annotation->files->len; i++) {
    const EmberAnnotatedFile *file = ember_annotation_get_file (annotation, i);

    for (guint j = 0; j < file->lines->len; j++) {
      const EmberLineCost *line = &g_array_index (file->lines, EmberLineCost, j);

      g_free (ember_annotated_file_dup_line (file, line->number));
      if (line->skidded_from != EMBER_NONE)
        g_free (ember_annotation_describe_skid (annotation, file, line));
    }
  }
  for (guint row = 0; row < annotation->instructions->len; row++)
    g_free (ember_annotation_describe_place (annotation, row));
}

void
fuzz_use_comparison (const FuzzScene *scene)
{
  EmberQuery *query = scene->tree->query;
  g_autoptr (EmberProfile) part =
      ember_profile_trim (scene->profile, query, EMBER_TRIM_ALL_METRICS, NULL);
  g_autoptr (GError) error = NULL;
  g_autoptr (EmberComparer) comparer = ember_comparer_new (
      part, scene->profile, scene->profile->metrics[query->metric].name, &error);

  if (comparer == NULL) {
    fuzz_check_refusal (error);
    return;
  }

  g_autoptr (EmberQuery) joint = ember_comparer_join_query (comparer, EMBER_AFTER, query);
  g_autoptr (EmberComparison) comparison = ember_comparer_compare (comparer, joint, NULL);
  ember_flame_layout_free (ember_flame_layout_new (comparison->both, EMBER_ROOT_NODE, 1000, 0.5));
  g_array_unref (ember_comparison_sort_functions (comparison, EMBER_SORT_CHANGE, TRUE));
}
