/* emberline report */
#include "analysis/breakdown.h"
#include "analysis/format.h"
#include "analysis/heap.h"
#include "cli/command.h"
#include "cli/input.h"
#include "cli/output.h"
#include "cli/query-options.h"
#include "cli/report/counter-cells.h"
#include "cli/report/marks-view.h"
#include "cli/report/sheet-text.h"
#include "cli/summary.h"

/* What text shows without --limit. */
#define TEXT_ROWS 25
#define TEXT_DETAIL_ROWS 8
#define TEXT_TREE_ROWS 150
#define TEXT_TREE_PARTS 200 /* a node needs one part in so many */

typedef enum {
  FUNCTION_REFUSED,
  FUNCTION_ALLOWED,
  FUNCTION_NEEDED,
} FunctionUse;

typedef struct {
  const char *name;
  EmberView *make;
  FunctionUse function;
  EmberMarkListing marks; /* in a view that has nothing to make a sheet */
} View;

static const View views[] = {
  { "functions", ember_view_functions, .function = FUNCTION_ALLOWED },
  { "tree", ember_view_tree, .function = FUNCTION_REFUSED },
  { "callers", ember_view_callers, .function = FUNCTION_NEEDED },
  { "callees", ember_view_callees, .function = FUNCTION_NEEDED },
  { "lines", ember_view_lines, .function = FUNCTION_ALLOWED },
  { "modules", ember_view_modules, .function = FUNCTION_REFUSED },
  { "processes", ember_view_processes, .function = FUNCTION_ALLOWED },
  { "threads", ember_view_threads, .function = FUNCTION_ALLOWED },
  { "cpus", ember_view_cpus, .function = FUNCTION_ALLOWED },
  { "wakers", ember_view_wakers, .function = FUNCTION_ALLOWED },
  { "marks", NULL, FUNCTION_REFUSED, EMBER_MARKS_SUMMARY },
  { "spans", NULL, FUNCTION_REFUSED, EMBER_MARKS_SPANS },
  { "logs", NULL, FUNCTION_REFUSED, EMBER_MARKS_LOGS },
};

typedef struct {
  char *path;
  char *view_name;
  char *function;
  char *limit_text;
  char *group;
  gboolean json;
  gboolean csv;
  EmberQueryOptions query;
  EmberInputOptions input;

  /* What those come to. */
  const View *view;
  guint64 limit;
  EmberGrouping grouping;
} Options;

static void
options_clear (Options *options)
{
  g_free (options->path);
  g_free (options->view_name);
  g_free (options->function);
  g_free (options->limit_text);
  g_free (options->group);
  ember_query_options_clear (&options->query);
  ember_input_options_clear (&options->input);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Options, options_clear)

static gboolean
choose_view (Options *options, GError **error)
{
  const char *names[G_N_ELEMENTS (views) + 1] = { NULL };

  for (gsize i = 0; i < G_N_ELEMENTS (views); i++)
    names[i] = views[i].name;

  int place = options->view_name != NULL
                  ? ember_command_choose ("--view", options->view_name, names, error)
                  : 0;
  if (place < 0)
    return FALSE;

  const View *view = options->view = &views[place];
  if (view->function == FUNCTION_NEEDED && options->function == NULL)
    return ember_usage_error (error, _ ("--view %s needs --function NAME."), view->name);
  if (view->function == FUNCTION_REFUSED && options->function != NULL)
    return ember_usage_error (error, _ ("--view %s cannot be used with --function."), view->name);
  return TRUE;
}

static gboolean
choose_grouping (Options *options, GError **error)
{
  static const char *const names[] = { "processes", "threads", NULL };

  if (options->group == NULL)
    return TRUE;
  if (options->view->make != ember_view_tree)
    return ember_usage_error (error, _ ("--group needs --view tree."));

  int place = ember_command_choose ("--group", options->group, names, error);
  options->grouping = place == 0 ? EMBER_GROUP_PROCESSES : EMBER_GROUP_THREADS;
  return place >= 0;
}

static gboolean
parse (Options *options, char **argv, GError **error)
{
  const GOptionEntry entries[] = {
    { "view", 0, 0, G_OPTION_ARG_FILENAME, &options->view_name,
      N_ ("functions (the default), tree, callers, callees, lines, modules, processes, threads, "
          "cpus, wakers, marks, spans or logs"),
      N_ ("VIEW") },
    { "function", 0, 0, G_OPTION_ARG_FILENAME, &options->function, N_ ("Report on this function"),
      N_ ("NAME") },
    { "group", 0, 0, G_OPTION_ARG_FILENAME, &options->group,
      N_ ("Split the tree by processes or by threads"), N_ ("WHAT") },
    { "limit", 0, 0, G_OPTION_ARG_FILENAME, &options->limit_text,
      N_ ("List only the heaviest N rows; 0 lists all"), N_ ("N") },
    { "json", 0, 0, G_OPTION_ARG_NONE, &options->json, N_ ("Write JSON"), NULL },
    { "csv", 0, 0, G_OPTION_ARG_NONE, &options->csv, N_ ("Write CSV"), NULL },
    G_OPTION_ENTRY_NULL,
  };
  g_autoptr (GOptionContext) context = ember_command_new_context (
      N_ ("FILE"), N_ ("Lists where the cost in a capture lies, heaviest first."), entries);

  ember_query_options_add (&options->query, context);
  ember_input_options_add (&options->input, context);
  options->path = ember_command_parse_file (context, argv, error);
  if (options->path == NULL)
    return FALSE;
  return ember_command_check_listing (options->json, options->csv, options->limit_text,
                                      &options->limit, error) &&
         choose_view (options, error) && choose_grouping (options, error) &&
         ember_query_options_check (&options->query, error);
}

/* Returns whether it had rows. */
static gboolean
print_section (EmberView *view, const EmberViewRequest *request)
{
  g_autoptr (EmberSheet) sheet = view (request);

  if (sheet->rows->len == 0 && sheet->n_left_out == 0)
    return FALSE;
  fputc ('\n', stdout);

  /* One function has room for its self and its total. */
  g_autoptr (EmberCounters) counters = request->functions != NULL && sheet->rows->len == 1
                                           ? g_steal_pointer (&sheet->counters)
                                           : NULL;
  ember_sheet_print_text (sheet, stdout);
  if (counters != NULL)
    ember_counter_cells_print_text (counters, ember_sheet_row (sheet, 0)->id, stdout);
  return TRUE;
}

static void
print_text (const Options *options, EmberViewRequest request)
{
  static EmberView *const details[] = { ember_view_callers, ember_view_callees,
                                        ember_view_hottest_lines, ember_view_threads };
  EmberView *view = options->view->make;
  gboolean in_detail = request.functions != NULL && view == ember_view_functions;

  if (options->limit_text == NULL) {
    request.limit = view == ember_view_tree ? TEXT_TREE_ROWS
                    : in_detail             ? TEXT_DETAIL_ROWS
                                            : TEXT_ROWS;
    request.min_total = request.tree->total[EMBER_ROOT_NODE] / TEXT_TREE_PARTS;
  }
  request.pools_wakers = request.limit > 0;

  EmberHeapWords words;

  ember_print_denominator (request.tree, stdout);
  if (request.functions != NULL)
    ember_print_function_costs (request.tree, options->function, request.functions, stdout);

  if (print_section (view, &request)) {
    for (gsize i = 0; in_detail && i < G_N_ELEMENTS (details); i++)
      print_section (details[i], &request);
  } else if (ember_metric_is_waits (request.tree->profile, request.tree->query->metric) &&
             request.tree->total[EMBER_ROOT_NODE] == 0) {
    printf ("\n%s\n", _ ("No waits pass the filters."));
  } else if (request.tree->total[EMBER_ROOT_NODE] == 0 &&
             ember_metric_is_of_heap (&request.tree->profile->metrics[request.tree->query->metric],
                                      &words)) {
    printf ("\n%s\n", request.tree->profile_weight == 0 ? words.if_empty
                                                        : _ ("No allocations pass the filters."));
  } else if (request.tree->profile_weight == 0) {
    printf ("\n%s\n", _ ("There are no samples."));
  } else if (request.functions == NULL ||
             ember_breakdown_sum (request.tree, request.functions).total == 0) {
    printf ("\n%s\n", _ ("No samples pass the filters."));
  } else {
    printf ("\n%s\n", view == ember_view_callers ? _ ("No sample shows a caller of it.")
                                                 : _ ("No sample shows it calling anything."));
  }
}

static void
warn_about_elision (const EmberCallTree *tree)
{
  guint64 weight = 0;

  for (EmberNodeId id = 0; id < tree->n_nodes; id++)
    if (tree->nodes[id].kind == EMBER_NODE_ELIDED)
      weight += tree->total[id];
  if (weight > 0)
    ember_print_warning (
        _ ("The inverted tree is too large to make whole: %s of the cost lacks its outermost "
           "callers. “emberline export --format folded --invert” has them all."),
        ember_format_share (weight, tree->total[EMBER_ROOT_NODE]).text);
}

/* Only waits have wakers, so --metric has no say there. */
static EmberQuery *
resolve_query (const Options *options, EmberProfile *profile, GError **error)
{
  EmberQueryOptions query = options->query;
  EmberMetricId wait = ember_find_wait_metric (profile);

  if (options->view->make == ember_view_wakers) {
    if (wait == EMBER_NONE) {
      ember_failure (error, _ ("The capture holds no waits, and so no wakers."));
      return NULL;
    }
    query.metric = (char *) profile->metrics[wait].name;
  }
  return ember_query_options_resolve (&query, profile, error);
}

static gboolean
report (const Options *options, EmberProfile *profile, GError **error)
{
  g_autoptr (EmberQuery) filters = resolve_query (options, profile, error);

  if (filters == NULL)
    return FALSE;

  if (options->view->make == NULL) {
    EmberMarksOutput output = options->json  ? EMBER_MARKS_AS_JSON
                              : options->csv ? EMBER_MARKS_AS_CSV
                                             : EMBER_MARKS_AS_TEXT;
    gboolean is_brief = output == EMBER_MARKS_AS_TEXT && options->limit_text == NULL;

    ember_print_marks (profile, filters, options->view->marks, output,
                       is_brief ? TEXT_ROWS : options->limit, stdout);
    return TRUE;
  }

  /* No other view changes with inversion, which can be slow. */
  g_autoptr (EmberQuery) turned = ember_query_with_inverted (
      filters, filters->inverted && options->view->make == ember_view_tree);
  g_autoptr (EmberQuery) query = ember_query_with_grouping (turned, options->grouping);
  g_autoptr (EmberAnalyzer) analyzer = ember_analyzer_new (profile);
  g_autoptr (EmberCallTree) tree = ember_analyzer_build_tree (analyzer, query, NULL);
  EmberViewRequest request = { .tree = tree, .limit = (guint) MIN (options->limit, G_MAXUINT) };
  g_autoptr (GArray) ids = NULL;
  EmberIdSet functions;

  if (options->function != NULL) {
    ids = ember_resolve_function (tree, options->function, error);
    if (ids == NULL)
      return FALSE;
    functions = (EmberIdSet){ (gpointer) ids->data, ids->len };
    request.functions = &functions;
    ember_mention_namesakes (options->function, ids->len);
  }

  if (options->json || options->csv) {
    g_autoptr (EmberSheet) sheet = options->view->make (&request);
    (options->json ? ember_sheet_print_json : ember_sheet_print_csv) (sheet, stdout);
  } else {
    print_text (options, request);
  }
  ember_warn_about_quality (tree);
  warn_about_elision (tree);
  return TRUE;
}

int
ember_command_report (char **argv, GError **error)
{
  g_auto (Options) options = { 0 };

  if (!parse (&options, argv, error))
    return EMBER_EXIT_USAGE;

  g_autoptr (EmberDocument) document = ember_input_open (&options.input, options.path, error);
  if (document == NULL)
    return EMBER_EXIT_FAILURE;

  g_autoptr (EmberProfile) profile = ember_document_ref_profile (document);
  return report (&options, profile, error) ? EMBER_EXIT_SUCCESS : EMBER_EXIT_FAILURE;
}
