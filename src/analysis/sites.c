#include "analysis/sites.h"

#include "analysis/call-paths.h"
#include "analysis/rows.h"
#include "analysis/samples.h"
#include "analysis/waits/roles.h"
#include "profile/pair-index.h"

/* A node of a prefix tree: some of the names' locations, outermost first. */
typedef struct {
  guint32 parent; /* an earlier step, or EMBER_NONE */
  guint32 first;
  guint32 end;
  guint64 self;
  guint64 total;
} Step;

typedef struct {
  Step *at;
  guint32 len;
} Steps;

static void
add_up (Steps steps)
{
  for (guint32 id = steps.len; id-- > 0;)
    if (steps.at[id].parent != EMBER_NONE)
      steps.at[steps.at[id].parent].total += steps.at[id].total;
}

/* The stacks as they were sampled. Of the transforms, only their choice of samples counts. */
static Steps
take_stacks (const EmberCallTree *tree)
{
  const EmberProfile *profile = tree->profile;
  g_autofree EmberSum *sums = ember_call_tree_sum_by_stack (tree);
  Steps steps = { g_new0 (Step, profile->n_stacks), profile->n_stacks };

  for (EmberStackId id = 0; id < steps.len; id++) {
    const guint32 *chain = &profile->names->chain_start[profile->stacks[id].frame];
    steps.at[id] =
        (Step){ profile->stacks[id].parent, chain[0], chain[1], sums[id].weight, sums[id].weight };
  }

  g_autofree guint64 *waits = ember_call_tree_weigh_waits_by_stack (tree);
  g_autofree EmberStackId *charged = waits != NULL ? ember_find_charged_stacks (profile) : NULL;
  for (EmberStackId id = 0; id < steps.len && waits != NULL; id++) {
    steps.at[id].self -= waits[id];
    steps.at[charged[id]].self += waits[id];
  }
  add_up (steps);
  return steps;
}

/* The stacks as the transforms leave them. */
static Steps
take_paths (const EmberCallTree *tree)
{
  g_auto (EmberCallPaths) paths = { 0 };

  ember_call_paths_init (&paths, tree->profile, tree->query, EMBER_PATHS_OF_LOCATIONS, NULL);

  g_autofree guint64 *ending = NULL;
  g_autofree guint64 *charged = ember_call_paths_weigh (&paths, tree, &ending);
  Steps steps = { g_new0 (Step, paths.paths.len), paths.paths.len };
  steps.at[EMBER_ROOT_NODE].parent = EMBER_NONE;
  for (EmberNodeId id = 1; id < steps.len; id++) {
    const EmberNode *call = &paths.paths.nodes[id];
    steps.at[id] =
        (Step){ call->parent, call->subject, call->subject + 1, charged[id], ending[id] };
  }
  add_up (steps);
  return steps;
}

guint64 *
ember_sites_weigh_frames (const EmberCallTree *tree)
{
  g_autofree Step *stacks = take_stacks (tree).at;
  guint64 *frames = g_new0 (guint64, tree->profile->n_frames);

  for (EmberStackId id = 0; id < tree->profile->n_stacks; id++)
    frames[tree->profile->stacks[id].frame] += stacks[id].total;
  return frames;
}

/* The steps that have weight, each followed at once by all that lie below it. */
static GArray *
order_depth_first (Steps steps)
{
  g_autofree guint32 *room = g_new0 (guint32, steps.len);
  GArray *order = g_array_new (FALSE, FALSE, sizeof (guint32));

  for (guint32 id = steps.len; id-- > 0;) {
    room[id] += steps.at[id].total > 0;
    if (steps.at[id].parent != EMBER_NONE)
      room[steps.at[id].parent] += room[id];
  }

  /* Once a step has its place, its room becomes the place of its next child. */
  for (guint32 id = 0; id < steps.len; id++) {
    guint32 parent = steps.at[id].parent;

    if (steps.at[id].total == 0)
      continue;

    guint32 place = parent != EMBER_NONE ? room[parent] : order->len;
    if (parent != EMBER_NONE)
      room[parent] += room[id];
    else
      g_array_set_size (order, place + room[id]);
    g_array_index (order, guint32, place) = id;
    room[id] = place + 1;
  }
  return order;
}

/* Takes @steps. @sites has an entry for each of the names' locations. */
static GArray *
sum_locations (Steps steps, const guint32 *sites, guint32 n_sites)
{
  g_autoptr (GArray) order = order_depth_first (steps);
  g_autofree guint32 *n_open = g_new0 (guint32, n_sites);
  GArray *rows = ember_rows_new (n_sites);
  guint32 open = EMBER_NONE;

  for (guint i = 0; i < order->len; i++) {
    const Step *step = &steps.at[g_array_index (order, guint32, i)];

    for (; open != step->parent; open = steps.at[open].parent)
      for (guint32 at = steps.at[open].first; at < steps.at[open].end; at++)
        if (sites[at] != EMBER_NONE)
          n_open[sites[at]]--;
    open = g_array_index (order, guint32, i);

    for (guint32 at = step->first; at < step->end; at++) {
      if (sites[at] == EMBER_NONE)
        continue;
      if (n_open[sites[at]]++ == 0)
        ember_row (rows, sites[at])->total += step->total;
      if (at + 1 == step->end)
        ember_row (rows, sites[at])->self += step->self;
    }
  }
  g_free (steps.at);
  return rows;
}

static guint32 *
new_sites (const EmberNames *names)
{
  guint32 n_locations = names->chain_start[names->n_frames];
  guint32 *sites = g_new (guint32, n_locations + 1);

  memset (sites, 0xff, n_locations * sizeof *sites);
  return sites;
}

GArray *
ember_sites_sum_frames (const EmberCallTree *tree, const guint32 *site_of_frame, guint32 n_sites)
{
  const EmberNames *names = tree->profile->names;
  g_autofree guint32 *sites = new_sites (names);

  for (EmberFrameId frame = 0; frame < names->n_frames; frame++)
    sites[names->chain_start[frame + 1] - 1] = site_of_frame[frame];
  return sum_locations (take_stacks (tree), sites, n_sites);
}

guint32
ember_chain_find (const EmberNames *names, EmberFrameId frame, const EmberIdSet *functions)
{
  guint32 length;
  const EmberLocation *chain = ember_names_get_chain (names, frame, &length);

  for (guint32 i = 0; i < length; i++)
    if (ember_id_set_contains (functions, chain[i].function))
      return i;
  return EMBER_NONE;
}

static int
compare_places (gconstpointer left, gconstpointer right)
{
  const EmberPlaceRow *a = left, *b = right;

  if (a->self != b->self)
    return EMBER_COMPARE (b->self, a->self);
  if (a->total != b->total)
    return EMBER_COMPARE (b->total, a->total);
  return EMBER_COMPARE (a->place.line, b->place.line);
}

static GArray *
sum_lines (const EmberCallTree *tree, const EmberIdSet *functions, gboolean within)
{
  const EmberNames *names = tree->profile->names;
  g_autofree guint32 *sites = new_sites (names);
  GArray *rows = g_array_new (FALSE, FALSE, sizeof (EmberPlaceRow));
  g_auto (EmberPairIndex) index = { 0 };

  for (EmberFrameId frame = 0; frame < names->n_frames; frame++) {
    gboolean counts = FALSE;

    for (guint32 at = names->chain_start[frame]; at < names->chain_start[frame + 1]; at++) {
      EmberPlaceRow row = { .place = names->locations[at] };
      EmberLocation *place = &row.place;

      counts = (counts && within) || functions == NULL ||
               ember_id_set_contains (functions, place->function);
      if (!counts)
        continue;
      if (place->file == EMBER_NONE || place->line == 0)
        *place = (EmberLocation){ place->function, EMBER_NONE, 0 };
      sites[at] = ember_pair_index_intern (&index, within ? 0 : place->function,
                                           (guint64) place->file << 32 | place->line, rows->len);
      if (sites[at] == rows->len)
        g_array_append_val (rows, row);
    }
  }

  g_autoptr (GArray) costs =
      sum_locations (within ? take_stacks (tree) : take_paths (tree), sites, rows->len);
  for (guint i = 0; i < rows->len; i++) {
    g_array_index (rows, EmberPlaceRow, i).self = ember_row (costs, i)->self;
    g_array_index (rows, EmberPlaceRow, i).total = ember_row (costs, i)->total;
  }
  g_array_sort (rows, compare_places);
  while (rows->len > 0 && g_array_index (rows, EmberPlaceRow, rows->len - 1).total == 0)
    g_array_set_size (rows, rows->len - 1);
  return rows;
}

GArray *
ember_sites_by_line (const EmberCallTree *tree, const EmberIdSet *functions)
{
  return sum_lines (tree, functions, FALSE);
}

GArray *
ember_sites_by_line_within (const EmberCallTree *tree, const EmberIdSet *functions)
{
  return sum_lines (tree, functions, TRUE);
}
