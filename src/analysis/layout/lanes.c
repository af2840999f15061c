#include "analysis/layout/lanes.h"

#include "analysis/layout/mark-rows.h"

#define CPUS_WITHOUT_HEADING 4
#define CPUS_UNFOLDED 16 /* on the whole system; a program's threads tell more than its CPUs */
#define THREADS_UNFOLDED 12
#define GROUPS_UNFOLDED 3
#define GROUPS_SHOWN 6
/* Where waits were recorded, so few threads or groups are shown however idle they are. */
#define FEW 5
#define MARK_GROUPS_SHOWN 3
#define MARK_ROWS_UNFOLDED 3
#define PLOTS_UNFOLDED 6

typedef struct {
  GArray *lanes;
  const EmberActivity *activity;
  GHashTable *folds;
  EmberLanePart part;
} Lister;

GHashTable *
ember_folds_new (void)
{
  return g_hash_table_new_full (g_int64_hash, g_int64_equal, g_free, NULL);
}

void
ember_folds_toggle (GHashTable *folds, const EmberLane *lane)
{
  g_hash_table_insert (folds, g_memdup2 (&lane->key, sizeof lane->key),
                       GINT_TO_POINTER (!lane->unfolded));
}

static EmberLane
make_lane (const Lister *self, EmberLaneKind kind, guint32 id, guint8 level)
{
  guint32 lasting_id = id;

  if (kind == EMBER_LANE_GROUP || kind == EMBER_LANE_MORE_THREADS)
    lasting_id = self->activity->groups->groups[id].process;
  if (kind == EMBER_LANE_MARKS) {
    const EmberMarkRow *row = &g_array_index (self->activity->mark_rows, EmberMarkRow, id);

    lasting_id = row->first_kind << 5 | row->place;
  }
  return (EmberLane){ .kind = kind,
                      .id = id,
                      .key = ((guint64) kind + 1) << 32 | lasting_id,
                      .part = self->part,
                      .level = level };
}

static void
add_lane (const Lister *self, EmberLaneKind kind, guint32 id, guint8 level)
{
  EmberLane lane = make_lane (self, kind, id, level);

  g_array_append_val (self->lanes, lane);
}

/* Returns whether it is unfolded. */
static gboolean
add_fold (const Lister *self, EmberLane lane, guint32 n_more, gboolean at_first)
{
  gpointer by_hand;

  lane.foldable = TRUE;
  lane.n_more = n_more;
  lane.unfolded = g_hash_table_lookup_extended (self->folds, &lane.key, NULL, &by_hand)
                      ? by_hand != NULL
                      : at_first != FALSE;
  g_array_append_val (self->lanes, lane);
  return lane.unfolded;
}

static void
add_cpus (const Lister *self)
{
  guint32 n = self->activity->profile->n_cpus;
  gboolean headed = n > CPUS_WITHOUT_HEADING;
  const char *target = ember_profile_get_property (self->activity->profile, EMBER_PROPERTY_TARGET);
  gboolean at_first = n <= CPUS_UNFOLDED && g_strcmp0 (target, "system") == 0;

  if (headed && !add_fold (self, make_lane (self, EMBER_LANE_ALL_CPUS, 0, 0), 0, at_first))
    return;
  for (guint32 i = 0; i < n; i++)
    add_lane (self, EMBER_LANE_CPU, i, (guint8) headed);
}

static void
add_marks (const Lister *self)
{
  const GArray *rows = self->activity->mark_rows;
  guint32 n_groups = 0, n_added = 0;

  for (guint i = 0; i < rows->len; i++)
    n_groups += g_array_index (rows, EmberMarkRow, i).place == 0;
  for (guint32 first = 0, n; first < rows->len; first += n, n_added++) {
    gboolean unfolded = TRUE;

    if (n_added == MARK_GROUPS_SHOWN && n_groups > n_added + 1 &&
        !add_fold (self, make_lane (self, EMBER_LANE_MORE_MARKS, 0, 0), n_groups - n_added, FALSE))
      return;
    n = g_array_index (rows, EmberMarkRow, first).n_rows;
    if (n > 1)
      unfolded = add_fold (self, make_lane (self, EMBER_LANE_MARKS, first, 0), n - 1,
                           n <= MARK_ROWS_UNFOLDED);
    else
      add_lane (self, EMBER_LANE_MARKS, first, 0);
    for (guint32 i = 1; i < n && unfolded; i++)
      add_lane (self, EMBER_LANE_MARKS, first + i, 1);
  }
}

/* One of a few that a filter names is never folded away: a click on a wait may lead to it. */
static gboolean
is_pinned (const Lister *self, EmberThreadId thread)
{
  const EmberIdSet *chosen = &self->activity->query->threads;

  return chosen->len <= FEW && ember_id_set_contains (chosen, thread);
}

static void
add_pinned (const Lister *self, const EmberGroup *group, guint32 first)
{
  for (guint32 i = first; i < group->n_threads; i++)
    if (is_pinned (self, group->threads[i]))
      add_lane (self, EMBER_LANE_THREAD, group->threads[i], 1);
}

static gboolean
are_few (const Lister *self, guint32 n)
{
  return self->activity->waits != NULL && n <= FEW;
}

static void
add_threads (const Lister *self, guint32 index)
{
  const EmberGroup *group = &self->activity->groups->groups[index];
  const gint64 *cost = self->activity->groups->thread_cost;
  gboolean may_fold = !are_few (self, group->n_threads);

  for (guint32 i = 0; i < group->n_threads; i++) {
    gboolean lesser = i >= THREADS_UNFOLDED ||
                      cost[group->threads[i]] < cost[group->threads[0]] / EMBER_IDLE_DIVISOR;

    /* Folding a single lane would save nothing. */
    if (may_fold && lesser && i + 1 < group->n_threads) {
      if (!add_fold (self, make_lane (self, EMBER_LANE_MORE_THREADS, index, 1),
                     group->n_threads - i, FALSE)) {
        add_pinned (self, group, i);
        return;
      }
      may_fold = FALSE;
    }
    add_lane (self, EMBER_LANE_THREAD, group->threads[i], 1);
  }
}

/* @memory is the group's plot, or EMBER_NONE. Returns whether that got a lane. */
static gboolean
add_group (const Lister *self, guint32 index, guint32 memory)
{
  const EmberGroup *group = &self->activity->groups->groups[index];
  const EmberGroups *groups = self->activity->groups;
  gboolean prominent = index < GROUPS_UNFOLDED && group->cost >= groups->groups[0].cost / 5;

  if (group->n_threads == 1)
    add_lane (self, EMBER_LANE_GROUP, index, 0);
  else if (add_fold (self, make_lane (self, EMBER_LANE_GROUP, index, 0), 0,
                     group->n_processes == 1 && (prominent || are_few (self, groups->n_groups))))
    add_threads (self, index);
  else
    add_pinned (self, group, 0);

  if (memory == EMBER_NONE || !prominent)
    return FALSE;
  add_lane (self, EMBER_LANE_TRACK, memory, 1);
  return TRUE;
}

static guint32
find_memory (const Lister *self, guint32 group)
{
  const GPtrArray *plots = self->activity->tracks;

  for (guint32 i = 0; i < plots->len && group < GROUPS_UNFOLDED; i++) {
    const EmberPlot *plot = plots->pdata[i];

    if (plot->section == EMBER_SECTION_MEMORY &&
        plot->leader == self->activity->groups->groups[group].process)
      return i;
  }
  return EMBER_NONE;
}

static gboolean
has_pinned (const Lister *self, const EmberGroup *group)
{
  for (guint32 i = 0; i < group->n_threads; i++)
    if (is_pinned (self, group->threads[i]))
      return TRUE;
  return FALSE;
}

/* Flags in @shown the tracks that get a lane here. */
static void
add_groups (const Lister *self, guint8 *shown)
{
  const EmberGroups *groups = self->activity->groups;
  gboolean may_fold = !are_few (self, groups->n_groups);
  gboolean unfolded = TRUE;

  for (guint32 i = 0; i < groups->n_groups; i++) {
    gboolean lesser =
        i >= GROUPS_SHOWN || groups->groups[i].cost < groups->most_thread_cost / EMBER_IDLE_DIVISOR;
    guint32 memory = find_memory (self, i);

    if (may_fold && lesser && i + 1 < groups->n_groups) {
      guint32 n_more = 0;

      for (guint32 rest = i; rest < groups->n_groups; rest++)
        n_more += groups->groups[rest].n_processes;
      unfolded = add_fold (self, make_lane (self, EMBER_LANE_MORE_GROUPS, 0, 0), n_more, FALSE);
      may_fold = FALSE;
    }
    if ((unfolded || has_pinned (self, &groups->groups[i])) && add_group (self, i, memory))
      shown[memory] = TRUE;
  }
}

static gboolean
is_in_section (const EmberPlot *plot, EmberSection section)
{
  return (plot->section == EMBER_SECTION_MEMORY ? EMBER_SECTION_PROCESSES : plot->section) ==
         section;
}

/* Of the plots that are not @shown yet. */
static guint32
count_section (const Lister *self, EmberSection section, const guint8 *shown)
{
  const GPtrArray *plots = self->activity->tracks;
  guint32 n = 0;

  for (guint32 i = 0; i < plots->len; i++)
    n += !shown[i] && is_in_section (plots->pdata[i], section);
  return section == EMBER_SECTION_EVENTS ? self->activity->rates->len : n;
}

static void
add_section (const Lister *self, EmberSection section, const guint8 *shown)
{
  const GPtrArray *plots = self->activity->tracks;
  guint32 n = count_section (self, section, shown);
  gboolean headed = section >= EMBER_SECTION_PROCESSES || n > PLOTS_UNFOLDED;

  if (n == 0 ||
      (headed && !add_fold (self, make_lane (self, EMBER_LANE_SECTION, section, 0), n,
                            section == EMBER_SECTION_EVENTS || section == EMBER_SECTION_MACHINE)))
    return;
  for (guint32 i = 0; i < n && section == EMBER_SECTION_EVENTS; i++)
    add_lane (self, EMBER_LANE_RATE, i, (guint8) headed);
  for (guint32 i = 0; i < plots->len; i++)
    if (!shown[i] && is_in_section (plots->pdata[i], section))
      add_lane (self, EMBER_LANE_TRACK, i, (guint8) headed);
}

static void
add_plots (const Lister *self, const guint8 *shown)
{
  guint32 n_more = 0;

  for (EmberSection section = EMBER_SECTION_HEAP; section < EMBER_N_SECTIONS; section++) {
    if (section < EMBER_SECTION_PROCESSES)
      add_section (self, section, shown);
    else
      n_more += count_section (self, section, shown);
  }
  if (n_more > 0 && add_fold (self, make_lane (self, EMBER_LANE_MORE_PLOTS, 0, 0), n_more, FALSE))
    for (EmberSection section = EMBER_SECTION_PROCESSES; section < EMBER_N_SECTIONS; section++)
      add_section (self, section, shown);
}

GArray *
ember_lanes_list (const EmberActivity *activity, GHashTable *folds)
{
  Lister lister = { g_array_new (FALSE, FALSE, sizeof (EmberLane)), activity, folds,
                    EMBER_PART_CPUS };
  g_autofree guint8 *shown = g_malloc0 (activity->tracks->len + 1);

  add_cpus (&lister);
  lister.part = EMBER_PART_MARKS;
  add_marks (&lister);
  lister.part = EMBER_PART_THREADS;
  add_groups (&lister, shown);
  lister.part = EMBER_PART_PLOTS;
  add_plots (&lister, shown);
  return lister.lanes;
}
