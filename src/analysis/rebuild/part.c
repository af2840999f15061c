#include "analysis/rebuild/part.h"

#include "analysis/rebuild/rebuild.h"
#include "analysis/samples.h"

static gboolean
admits (const EmberIdSet *set, guint32 id)
{
  return set->len == 0 || ember_id_set_contains (set, id);
}

gboolean
ember_part_filters_tasks (const EmberPart *part)
{
  return part->query->processes.len > 0 || part->query->threads.len > 0;
}

gboolean
ember_part_has_cpu (const EmberPart *part, EmberCpu cpu)
{
  return admits (&part->query->cpus, cpu);
}

gboolean
ember_part_init (EmberPart *part, EmberBuilder *builder, const EmberProfile *from,
                 const EmberQuery *query, gint64 at_ns, GCancellable *cancellable)
{
  const EmberNames *names = from->names;
  gint64 start_ns = MIN (query->from_ns, from->duration_ns);

  *part = (EmberPart){
    .builder = builder,
    .from = from,
    .query = query,
    .cancellable = cancellable,
    .start_ns = start_ns,
    .end_ns = CLAMP (query->to_ns, start_ns, from->duration_ns),
    .shift_ns = at_ns - start_ns,
    .modules = g_new0 (guint32, from->n_modules),
    .processes = g_new0 (guint32, from->n_processes),
    .threads = g_new0 (guint32, from->n_threads),
    .outsiders = g_new0 (guint32, from->n_outsiders),
    .thread_passes = g_new0 (guint8, from->n_threads),
    .process_passes = g_new0 (guint8, from->n_processes),
    .whole_frames = g_new0 (guint32, from->n_frames),
    .frame_is_used = g_new0 (guint8, from->n_frames),
    .frame_of_location = g_new (EmberFrameId, names->chain_start[names->n_frames]),
    .pending = g_array_new (FALSE, FALSE, sizeof (EmberNodeId)),
    .chain = g_array_new (FALSE, FALSE, sizeof (EmberLocation)),
  };
  ember_name_map_init (&part->names, names, builder->names);
  for (EmberFrameId frame = 0; frame < from->n_frames; frame++)
    for (guint32 i = names->chain_start[frame]; i < names->chain_start[frame + 1]; i++)
      part->frame_of_location[i] = frame;

  if (!ember_call_paths_init (&part->paths, from, query, EMBER_PATHS_OF_LOCATIONS, cancellable))
    return FALSE;
  part->stack_of_path = g_new0 (guint32, part->paths.paths.len);
  return TRUE;
}

void
ember_part_clear (EmberPart *part)
{
  g_free (part->modules);
  g_free (part->processes);
  g_free (part->threads);
  g_free (part->outsiders);
  g_free (part->thread_passes);
  g_free (part->process_passes);
  ember_call_paths_clear (&part->paths);
  ember_name_map_clear (&part->names);
  g_free (part->stack_of_path);
  g_free (part->whole_frames);
  g_free (part->frame_is_used);
  g_free (part->frame_of_location);
  g_array_unref (part->pending);
  g_array_unref (part->chain);
}

gint64
ember_part_map_time (const EmberPart *part, gint64 time_ns)
{
  return part->builder->profile->has_times
             ? CLAMP (time_ns, part->start_ns, part->end_ns) + part->shift_ns
             : 0;
}

/* What outlives the part ends with it, unless that is the end of the new profile. */
static gint64
map_end (const EmberPart *part, gint64 end_ns)
{
  const EmberProfile *profile = part->builder->profile;
  gboolean is_last = part->end_ns + part->shift_ns >= profile->duration_ns;

  return !profile->has_times || (end_ns > part->end_ns && is_last)
             ? EMBER_STILL_RUNNING
             : ember_part_map_time (part, end_ns);
}

EmberProcessId
ember_part_copy_process (EmberPart *part, EmberProcessId process)
{
  if (part->processes[process] == 0) {
    EmberProcess copy = part->from->processes[process];

    copy.start_ns = ember_part_map_time (part, copy.start_ns);
    copy.end_ns = map_end (part, copy.end_ns);
    part->processes[process] = 1 + ember_profile_add_process (part->builder->profile, &copy);
  }
  return part->processes[process] - 1;
}

EmberThreadId
ember_part_copy_thread (EmberPart *part, EmberThreadId thread)
{
  if (part->threads[thread] == 0) {
    EmberThread copy = part->from->threads[thread];

    copy.process = ember_part_copy_process (part, copy.process);
    copy.start_ns = ember_part_map_time (part, copy.start_ns);
    copy.end_ns = map_end (part, copy.end_ns);
    part->threads[thread] = 1 + ember_profile_add_thread (part->builder->profile, &copy);
  }
  return part->threads[thread] - 1;
}

/* The walk decides which rows pass, also for a series that no metric names. It runs over @view,
 * which has that series as its one metric. Transforms are left to the caller, who has the paths. */
typedef struct {
  EmberProfile view;
  EmberMetric metric;
  EmberSampleWalk walk;
} SeriesWalk;

static void
series_walk_init (SeriesWalk *self, const EmberPart *part, EmberSeriesId series)
{
  g_autoptr (EmberQuery) filters = ember_query_with_transforms (part->query, NULL, 0);
  g_autoptr (EmberQuery) query = ember_query_with_metric (filters, 0);

  self->metric = (EmberMetric){ .name = "", .series = series };
  self->view = *part->from;
  self->view.metrics = &self->metric;
  self->view.n_metrics = 1;
  ember_sample_walk_init (&self->walk, &self->view, query);
}

static void
series_walk_clear (SeriesWalk *self)
{
  ember_sample_walk_clear (&self->walk);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (SeriesWalk, series_walk_clear)

static void
flag_threads_with_stacks (EmberPart *part, EmberSeriesId series)
{
  g_auto (SeriesWalk) rows;
  const EmberSampleWalk *walk = &rows.walk;

  series_walk_init (&rows, part, series);
  while (ember_sample_walk_next (&rows.walk))
    for (guint i = 0; i < walk->len; i++)
      if (part->paths.path_of_stack[walk->series->stack[walk->rows[i]]] != EMBER_NONE)
        part->thread_passes[walk->series->thread[walk->rows[i]]] = TRUE;
}

/* For the rows that have no stack. Under a focus or a drop, a thread passes by its samples. */
static void
flag_passing_tasks (EmberPart *part, const EmberSeriesMap *series, guint n_series)
{
  const EmberProfile *from = part->from;
  const EmberQuery *query = part->query;
  gboolean by_stacks = ember_query_filters_stacks (query);

  for (guint i = 0; by_stacks && i < n_series; i++)
    flag_threads_with_stacks (part, series[i].from);
  for (EmberProcessId id = 0; !by_stacks && query->threads.len == 0 && id < from->n_processes; id++)
    part->process_passes[id] = (guint8) admits (&query->processes, id);
  for (EmberThreadId id = 0; id < from->n_threads; id++) {
    if (!by_stacks)
      part->thread_passes[id] =
          admits (&query->threads, id) && admits (&query->processes, from->threads[id].process);
    part->process_passes[from->threads[id].process] |= part->thread_passes[id];
  }
}

/* A waker that the filters leave out becomes an outsider without a name. */
static void
copy_waker (EmberPart *part, EmberWait *wait)
{
  EmberStackId stack = wait->waker_stack;
  guint32 waker = wait->waker;

  wait->waker = wait->waker_stack = EMBER_NONE;
  if (wait->wake == EMBER_WAKE_THREAD) {
    if (!part->thread_passes[waker]) {
      wait->wake = EMBER_WAKE_OUTSIDER;
      return;
    }
    wait->waker = ember_part_copy_thread (part, waker);
  } else if (wait->wake == EMBER_WAKE_NOT_YET || ember_part_filters_tasks (part)) {
    return;
  } else if (wait->wake == EMBER_WAKE_OUTSIDER && waker != EMBER_NONE) {
    if (part->outsiders[waker] == 0)
      part->outsiders[waker] =
          1 + ember_profile_add_outsider (part->builder->profile, &part->from->outsiders[waker]);
    wait->waker = part->outsiders[waker] - 1;
  }
  if (stack != EMBER_NONE)
    wait->waker_stack = ember_part_copy_stack (part, stack);
}

static void
copy_row (EmberPart *part, const EmberSeriesMap *map, gsize row, guint64 clipped_weight)
{
  const EmberSeries *old = &part->from->series[map->from];
  EmberSeries *series = &part->builder->profile->series[map->to];
  EmberStackId stack = ember_part_copy_stack (part, old->stack[row]);

  if (stack == EMBER_NONE)
    return;

  gint64 time_ns = ember_part_map_time (part, old->time_ns[row]);
  EmberThreadId thread = ember_part_copy_thread (part, old->thread[row]);
  if (old->holds_waits) {
    EmberWait wait = ember_series_get_wait (old, row);

    if (wait.time_ns + wait.duration_ns > part->end_ns)
      wait.wake = EMBER_WAKE_NOT_YET;
    wait.time_ns = time_ns;
    wait.duration_ns = (gint64) clipped_weight;
    wait.thread = thread;
    wait.stack = stack;
    if (!ember_part_has_cpu (part, wait.cpu))
      wait.cpu = EMBER_NO_CPU;
    copy_waker (part, &wait);
    ember_series_append_wait (series, &wait);
  } else {
    guint64 weights[EMBER_MAX_WEIGHTS];

    for (guint column = 0; column < series->n_weights; column++)
      weights[column] = old->weights[map->columns[column]][row];
    ember_series_append (series, time_ns, thread, old->cpu[row], stack, weights);
  }
}

static gboolean
copy_series (EmberPart *part, const EmberSeriesMap *map)
{
  g_auto (SeriesWalk) rows;

  series_walk_init (&rows, part, map->from);
  while (ember_sample_walk_next (&rows.walk)) {
    if (g_cancellable_is_cancelled (part->cancellable))
      return FALSE;
    for (guint i = 0; i < rows.walk.len; i++)
      copy_row (part, map, rows.walk.rows[i], rows.walk.weights[i]);
  }
  return TRUE;
}

gboolean
ember_part_copy (EmberPart *part, const EmberSeriesMap *series, guint n_series)
{
  const EmberProfile *from = part->from;
  EmberProfile *profile = part->builder->profile;

  flag_passing_tasks (part, series, n_series);
  if (!ember_query_trims (part->query)) {
    for (EmberProcessId id = 0; id < from->n_processes; id++)
      ember_part_copy_process (part, id);
    for (EmberThreadId id = 0; id < from->n_threads; id++)
      ember_part_copy_thread (part, id);
  }
  for (guint32 i = 0; i < from->n_cpus; i++)
    if (ember_part_has_cpu (part, from->cpus[i]))
      ember_profile_add_cpu (profile, from->cpus[i]);
  for (guint i = 0; i < n_series; i++)
    if (!copy_series (part, &series[i]))
      return FALSE;

  if (profile->has_times)
    ember_part_copy_timeline (part);
  if (from->embedded != NULL)
    ember_part_copy_embedded (part);
  return !g_cancellable_is_cancelled (part->cancellable);
}
