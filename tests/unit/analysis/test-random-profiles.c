/* Every analysis against a naive one, which looks at each sample's frames in turn. */
#include "analysis/breakdown.h"
#include "analysis/compare/comparison.h"
#include "analysis/quality.h"
#include "analysis/search.h"
#include "random-cases.h"
#include "support/profile-text.h"

/* The naive answer to most questions: a sample counts if one of its frames passes a test. */
typedef gboolean FrameTest (const Case *c, const Sample *sample, guint frame, guint32 a, guint32 b);

static guint64
weigh (const Case *c, FrameTest *test, guint32 a, guint32 b, guint n_frames)
{
  guint64 weight = 0;

  for (const Sample *sample = c->samples; sample < c->samples + c->n_samples; sample++) {
    for (guint frame = 0; frame < MIN (n_frames, sample->n_frames); frame++) {
      if (test (c, sample, frame, a, b)) {
        weight += sample->weight;
        break;
      }
    }
  }
  return weight;
}

static void
assert_cost (const Case *c, FrameTest *test, guint32 a, guint32 b, guint64 self, guint64 total)
{
  g_assert_cmpuint (self, ==, weigh (c, test, a, b, 1));
  g_assert_cmpuint (total, ==, weigh (c, test, a, b, MAX_FRAMES));
}

static EmberCostRow
find_row (const GArray *rows, guint32 id)
{
  for (guint i = 0; i < rows->len; i++)
    if (g_array_index (rows, EmberCostRow, i).id == id)
      return g_array_index (rows, EmberCostRow, i);
  return (EmberCostRow){ .id = id };
}

static EmberNodeId
find_child (const EmberCallTree *tree, EmberNodeId parent, EmberNodeKind kind, guint32 subject)
{
  EmberNodeId child = tree->nodes[parent].first_child;

  while (child != EMBER_NONE &&
         (tree->nodes[child].kind != kind || tree->nodes[child].subject != subject))
    child = tree->nodes[child].next_sibling;
  g_assert_cmpuint (child, !=, EMBER_NONE);
  g_assert_cmpuint (child, >, parent);
  g_assert_cmpuint (tree->nodes[child].depth, ==, tree->nodes[parent].depth + 1);
  return child;
}

static void
each_node_weighs_the_samples_that_pass_through_it (const Case *c)
{
  const EmberCallTree *tree = c->tree;
  g_autofree guint64 *self = g_new0 (guint64, tree->n_nodes);
  g_autofree guint64 *total = g_new0 (guint64, tree->n_nodes);

  for (const Sample *sample = c->samples; sample < c->samples + c->n_samples; sample++) {
    EmberNodeId node = EMBER_ROOT_NODE;

    total[node] += sample->weight;
    if (tree->query->grouping != EMBER_GROUP_NOTHING) {
      node =
          find_child (tree, node, EMBER_NODE_PROCESS, c->profile->threads[sample->thread].process);
      total[node] += sample->weight;
    }
    if (tree->query->grouping == EMBER_GROUP_THREADS) {
      node = find_child (tree, node, EMBER_NODE_THREAD, sample->thread);
      total[node] += sample->weight;
    }
    for (guint i = 0; i < sample->n_frames; i++) {
      guint frame = tree->query->inverted ? i : sample->n_frames - 1 - i;
      node = find_child (tree, node, EMBER_NODE_FUNCTION, sample->frames[frame].function);
      total[node] += sample->weight;
      self[node] += frame == 0 ? sample->weight : 0;
    }
    g_assert_cmpuint (ember_call_tree_get_sample_node (tree, 0, sample->row), ==, node);
  }
  g_assert_cmpuint (tree->n_samples, ==, c->n_samples);
  g_assert_cmpmem (tree->self, tree->n_nodes * sizeof *self, self, tree->n_nodes * sizeof *self);
  g_assert_cmpmem (tree->total, tree->n_nodes * sizeof *total, total,
                   tree->n_nodes * sizeof *total);
}

static void
disjoint_ranges_add_up (const Case *c)
{
  const EmberQuery *query = c->tree->query;
  gint64 middle_ns = (query->from_ns + MIN (query->to_ns, END_NS)) / 2;
  g_autoptr (EmberQuery) first = ember_query_with_range (query, query->from_ns, middle_ns);
  g_autoptr (EmberQuery) second = ember_query_with_range (query, middle_ns, query->to_ns);
  g_autoptr (EmberCallTree) early = ember_analyzer_build_tree (c->analyzer, first, NULL);
  g_autoptr (EmberCallTree) late = ember_analyzer_build_tree (c->analyzer, second, NULL);

  for (EmberNodeId id = 0; id < c->tree->n_nodes; id++)
    g_assert_cmpuint (early->total[id] + late->total[id], ==, c->tree->total[id]);
}

static gboolean
is_function (const Case *c, const Sample *sample, guint frame, guint32 function, guint32 unused)
{
  return sample->frames[frame].function == function;
}

static void
self_adds_up_and_recursion_counts_once (const Case *c)
{
  g_autoptr (EmberFunctionCosts) costs = ember_function_costs_new (c->tree);
  guint64 sum = 0;

  for (EmberFunctionId id = 0; id < c->profile->names->n_functions; id++) {
    EmberCostRow alone = ember_breakdown_sum (c->tree, &(EmberIdSet){ &id, 1 });

    assert_cost (c, is_function, id, 0, costs->self[id], costs->total[id]);
    assert_cost (c, is_function, id, 0, alone.self, alone.total);
    g_assert_cmpuint (costs->total[id], <=, c->tree->total[EMBER_ROOT_NODE]);
    sum += costs->self[id];
  }
  g_assert_cmpuint (sum, ==, c->tree->total[EMBER_ROOT_NODE]);
}

static gboolean
is_call (const Case *c, const Sample *sample, guint frame, guint32 caller, guint32 callee)
{
  return frame > 0 && sample->frames[frame].function == caller &&
         sample->frames[frame - 1].function == callee;
}

static gboolean
is_call_of_leaf (const Case *c, const Sample *sample, guint frame, guint32 caller, guint32 callee)
{
  return sample->frames[0].function == callee && is_call (c, sample, frame, caller, callee);
}

static void
assert_call (const Case *c, guint32 caller, guint32 callee, EmberCostRow row)
{
  g_assert_cmpuint (row.total, ==, weigh (c, is_call, caller, callee, MAX_FRAMES));
  g_assert_cmpuint (row.self, ==, weigh (c, is_call_of_leaf, caller, callee, MAX_FRAMES));
}

static void
callers_and_callees_weigh_the_samples_with_that_call (const Case *c)
{
  for (EmberFunctionId id = 0; id < c->profile->names->n_functions; id++) {
    g_autoptr (GArray) callers = ember_call_tree_get_callers (c->tree, id);
    g_autoptr (GArray) callees = ember_call_tree_get_callees (c->tree, id);

    for (EmberFunctionId other = 0; other < c->profile->names->n_functions; other++) {
      assert_call (c, other, id, find_row (callers, other));
      assert_call (c, id, other, find_row (callees, other));
    }
  }
}

static gboolean
is_in_module (const Case *c, const Sample *sample, guint frame, guint32 module, guint32 unused)
{
  return c->profile->names->functions[sample->frames[frame].function].module == module;
}

static void
modules_add_up_and_count_once (const Case *c)
{
  g_autoptr (GArray) rows = ember_breakdown_by_module (c->tree);
  guint64 sum = 0;

  for (guint i = 0; i < rows->len; i++) {
    EmberCostRow row = g_array_index (rows, EmberCostRow, i);
    assert_cost (c, is_in_module, c->profile->names->functions[row.id].module, 0, row.self,
                 row.total);
    sum += row.self;
  }
  g_assert_cmpuint (sum, ==, c->tree->total[EMBER_ROOT_NODE]);
}

static gboolean
is_function_0_in_thread (const Case *c, const Sample *sample, guint frame, guint32 thread,
                         guint32 unused)
{
  return sample->thread == thread && sample->frames[frame].function == 0;
}

static gboolean
is_anything_in (const Case *c, const Sample *sample, guint frame, guint32 key, guint32 id)
{
  return id == (key == EMBER_BY_CPU      ? sample->cpu
                : key == EMBER_BY_THREAD ? sample->thread
                                         : c->profile->threads[sample->thread].process);
}

static void
processes_threads_and_cpus_weigh_their_samples (const Case *c)
{
  g_autoptr (GArray) of_function =
      ember_breakdown (c->tree, EMBER_BY_THREAD, &(EmberIdSet){ &(guint32){ 0 }, 1 });

  for (EmberThreadId id = 0; id < c->profile->n_threads; id++)
    assert_cost (c, is_function_0_in_thread, id, 0, find_row (of_function, id).self,
                 find_row (of_function, id).total);
  for (EmberBreakdownKey key = EMBER_BY_PROCESS; key <= EMBER_BY_CPU; key++) {
    g_autoptr (GArray) rows = ember_breakdown (c->tree, key, NULL);
    for (guint32 id = 0; id <= 10; id++)
      assert_cost (c, is_anything_in, key, id, find_row (rows, id).self, find_row (rows, id).total);
  }
}

static gboolean
is_line (const Case *c, const Sample *sample, guint frame, guint32 function, guint32 line)
{
  return sample->frames[frame].function == function && sample->frames[frame].line == line;
}

static void
lines_add_up_to_their_function (const Case *c)
{
  for (EmberFunctionId id = 0; id < c->profile->names->n_functions; id++) {
    g_autoptr (GArray) rows = ember_breakdown_by_line (c->tree, &(EmberIdSet){ &id, 1 });
    guint64 self = 0;

    for (guint i = 0; i < rows->len; i++) {
      EmberLineRow row = g_array_index (rows, EmberLineRow, i);
      assert_cost (c, is_line, id, row.line, row.self, row.total);
      self += row.self;
    }
    g_assert_cmpuint (self, ==, weigh (c, is_function, id, 0, 1));
  }
}

static gboolean
is_called_f1 (const Case *c, const Sample *sample, guint frame, guint32 a, guint32 b)
{
  return g_str_equal (c->profile->names->functions[sample->frames[frame].function].name, "f1");
}

static void
a_search_weighs_the_samples_with_a_match (const Case *c)
{
  g_autoptr (EmberSearch) search = ember_search_new (c->tree, "F1", FALSE, NULL);

  g_assert_cmpuint (search->weight, ==, weigh (c, is_called_f1, 0, 0, MAX_FRAMES));
}

static void
only_focus_and_drop_change_the_total (const Case *c)
{
  const EmberQuery *query = c->tree->query;

  g_assert_cmpuint (ember_samples_sum (c->profile, query).weight, ==,
                    c->tree->total[EMBER_ROOT_NODE]);
  for (guint i = 0; i < query->n_transforms; i++) {
    const EmberTransform *transform = &query->transforms[i];
    g_autoptr (EmberQuery) without = ember_query_with_transforms (query, query->transforms, i);
    g_autoptr (EmberQuery) with = ember_query_with_transform (without, transform);
    g_autoptr (EmberCallTree) before = ember_analyzer_build_tree (c->analyzer, without, NULL);
    g_autoptr (EmberCallTree) after = ember_analyzer_build_tree (c->analyzer, with, NULL);
    g_autofree guint8 *targets = ember_transform_find_targets (transform, c->profile);
    g_autofree guint8 *below = ember_call_tree_mark_below (before, targets);
    guint64 expected = 0;

    for (EmberNodeId id = 0; id < before->top_down->n_nodes; id++)
      if (transform->kind != (below[id] ? EMBER_TRANSFORM_DROP : EMBER_TRANSFORM_FOCUS))
        expected += before->top_down->self[id];
    g_assert_cmpuint (after->total[EMBER_ROOT_NODE], ==, expected);
  }
}

static gboolean
is_cut_mark (const Case *c, const Sample *sample, guint frame, guint32 a, guint32 b)
{
  return is_truncated (c->profile, &sample->frames[frame]);
}

/* The quality comes from the stacks as they were recorded, and the mark from the transformed ones.
 */
static void
cut_stacks_stay_marked (const Case *c)
{
  g_autoptr (EmberQuality) quality = ember_quality_new (c->tree);

  g_assert_cmpuint (quality->all.n_samples, ==, c->n_samples);
  g_assert_cmpuint (quality->all.weight - quality->complete.weight, ==,
                    weigh (c, is_cut_mark, 0, 0, MAX_FRAMES));
}

static void
a_comparison_has_the_costs_of_each_side (const Case *c)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (c->n_samples);
  g_autoptr (EmberProfile) other = random_profile (rand);
  g_autoptr (EmberComparer) comparer = ember_comparer_new (other, c->tree->profile, NULL, NULL);
  g_autoptr (EmberQuery) query = ember_comparer_join_query (comparer, EMBER_AFTER, c->tree->query);
  g_autoptr (EmberComparison) comparison = ember_comparer_compare (comparer, query, NULL);
  guint64 self_before = 0;

  for (EmberFunctionId id = 0; id < c->profile->names->n_functions; id++) {
    const EmberFunctionChange *change = ember_comparison_find_function (
        comparison, ember_comparer_join_function (comparer, EMBER_AFTER, id));

    assert_cost (c, is_function, id, 0, change != NULL ? change->self.after : 0,
                 change != NULL ? change->total.after : 0);
  }
  for (guint32 i = 0; i < comparison->n_functions; i++)
    self_before += comparison->functions[i].self.before;
  g_assert_cmpuint (self_before, ==, comparison->total.before);

  for (EmberNodeId id = 0; id < comparison->both->n_nodes; id++) {
    EmberChange change = ember_comparison_get_node_total (comparison, id);

    g_assert_cmpuint (comparison->both->total[id], >=, MAX (change.before, change.after));
    g_assert_cmpuint (comparison->both->total[id], <=, change.before + change.after);
  }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_data_func ("/random-profiles/each-node-weighs-the-samples-that-pass-through-it",
                        each_node_weighs_the_samples_that_pass_through_it, for_all_cases);
  g_test_add_data_func ("/random-profiles/disjoint-ranges-add-up", disjoint_ranges_add_up,
                        for_all_cases);
  g_test_add_data_func ("/random-profiles/self-adds-up-and-recursion-counts-once",
                        self_adds_up_and_recursion_counts_once, for_all_cases);
  g_test_add_data_func ("/random-profiles/callers-and-callees-weigh-the-samples-with-that-call",
                        callers_and_callees_weigh_the_samples_with_that_call, for_all_cases);
  g_test_add_data_func ("/random-profiles/modules-add-up-and-count-once",
                        modules_add_up_and_count_once, for_all_cases);
  g_test_add_data_func ("/random-profiles/processes-threads-and-cpus-weigh-their-samples",
                        processes_threads_and_cpus_weigh_their_samples, for_all_cases);
  g_test_add_data_func ("/random-profiles/lines-add-up-to-their-function",
                        lines_add_up_to_their_function, for_all_cases);
  g_test_add_data_func ("/random-profiles/a-search-weighs-the-samples-with-a-match",
                        a_search_weighs_the_samples_with_a_match, for_all_cases);
  g_test_add_data_func ("/random-profiles/only-focus-and-drop-change-the-total",
                        only_focus_and_drop_change_the_total, for_all_cases);
  g_test_add_data_func ("/random-profiles/cut-stacks-stay-marked", cut_stacks_stay_marked,
                        for_all_cases);
  g_test_add_data_func ("/random-profiles/a-comparison-has-the-costs-of-each-side",
                        a_comparison_has_the_costs_of_each_side, for_all_cases);
  return g_test_run ();
}
