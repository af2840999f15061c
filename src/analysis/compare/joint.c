#include "analysis/compare/joint.h"

#include <math.h>

#include "analysis/samples.h"
#include "profile/pair-index.h"

#define TASK_NAME_BYTES 15 /* what the kernel keeps of a program's name */
#define SQUARES_LIMIT 0x1p62

/* A wait is measured, not sampled: taken as one sample, no change in a single long wait would ever
 * be significant, and taken as exact, every change would. So it is held to the standard of CPU
 * time, as if it were sampled this often, which is also about how far the scheduler moves it. */
#define WAIT_GRAIN_NS 1e6

static gboolean
has_one_process_name (const EmberProfile *profile)
{
  for (EmberProcessId id = 1; id < profile->n_processes; id++)
    if (!g_str_equal (profile->processes[id].name, profile->processes[0].name))
      return FALSE;
  return profile->n_processes > 0;
}

/* From what a process was called before to what it is called after. */
static GHashTable *
find_renamed_processes (const EmberJoint *joint)
{
  const EmberProfile *before = joint->sides[EMBER_BEFORE].profile;
  const EmberProfile *after = joint->sides[EMBER_AFTER].profile;
  GHashTable *renamed = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);

  for (EmberModuleId id = 0; id < before->n_modules; id++) {
    const char *name = joint->profile->modules[joint->sides[EMBER_BEFORE].modules[id]].name;

    if (!g_str_equal (before->modules[id].name, name))
      g_hash_table_insert (renamed, g_strndup (before->modules[id].name, TASK_NAME_BYTES),
                           g_strndup (name, TASK_NAME_BYTES));
  }
  if (has_one_process_name (before) && has_one_process_name (after))
    g_hash_table_insert (renamed, g_strdup (before->processes[0].name),
                         g_strdup (after->processes[0].name));
  for (EmberProcessId id = 0; id < after->n_processes; id++)
    g_hash_table_remove (renamed, after->processes[id].name);
  return renamed;
}

/* @index has names by their interned address: (EMBER_NONE, process) and (process, thread). */
static void
add_tasks (EmberJoint *joint, EmberJointSide *side, GHashTable *renamed, EmberPairIndex *index)
{
  const EmberProfile *own = side->profile;
  EmberProfile *profile = joint->profile;

  side->processes = g_new0 (EmberProcessId, own->n_processes);
  for (EmberProcessId id = 0; id < own->n_processes; id++) {
    EmberProcess process = own->processes[id];
    const char *new_name = g_hash_table_lookup (renamed, process.name);

    process.name = ember_profile_intern (profile, new_name != NULL ? new_name : process.name);
    side->processes[id] =
        ember_pair_index_intern (index, EMBER_NONE, (guintptr) process.name, profile->n_processes);
    if (side->processes[id] == profile->n_processes)
      ember_profile_add_process (profile, &process);
  }

  side->threads = g_new0 (EmberThreadId, own->n_threads);
  for (EmberThreadId id = 0; id < own->n_threads; id++) {
    EmberThread thread = own->threads[id];
    gboolean named_as_process = g_str_equal (thread.name, own->processes[thread.process].name);

    thread.process = side->processes[thread.process];
    thread.name = ember_profile_intern (
        profile, named_as_process ? profile->processes[thread.process].name : thread.name);
    side->threads[id] =
        ember_pair_index_intern (index, thread.process, (guintptr) thread.name, profile->n_threads);
    if (side->threads[id] == profile->n_threads)
      ember_profile_add_thread (profile, &thread);
  }
  for (guint32 i = 0; i < own->n_cpus; i++)
    ember_profile_add_cpu (profile, own->cpus[i]);
}

/* Frames and stacks are not matched: they only follow those of the other side. */
static void
add_stacks (EmberJoint *joint, const EmberJointSide *side, EmberNames *names)
{
  const EmberProfile *own = side->profile;
  EmberFrameId first_frame = joint->profile->n_frames;
  EmberStackId first_stack = joint->profile->n_stacks;
  g_autofree EmberFileId *files = g_new0 (EmberFileId, own->names->n_files);
  g_autoptr (GArray) chain = g_array_new (FALSE, FALSE, sizeof (EmberLocation));

  if (own->n_stacks == 0)
    return;
  for (EmberFileId id = 0; id < own->names->n_files; id++)
    files[id] = ember_names_add_file (names, own->names->files[id]);

  EmberFrame *frames = ember_profile_grow_frames (joint->profile, own->n_frames);
  for (EmberFrameId id = 0; id < own->n_frames; id++) {
    guint32 length;
    const EmberLocation *at = ember_names_get_chain (own->names, id, &length);

    frames[id] = (EmberFrame){ own->frames[id].offset, side->modules[own->frames[id].module] };
    g_array_set_size (chain, length);
    for (guint32 i = 0; i < length; i++)
      g_array_index (chain, EmberLocation, i) =
          (EmberLocation){ side->functions[at[i].function],
                           at[i].file != EMBER_NONE ? files[at[i].file] : EMBER_NONE, at[i].line };
    ember_names_add_frame (names, (gpointer) chain->data, length);
  }

  EmberStack *stacks = ember_profile_grow_stacks (joint->profile, own->n_stacks);
  for (EmberStackId id = 0; id < own->n_stacks; id++) {
    EmberStack stack = own->stacks[id];

    stacks[id] = (EmberStack){ stack.parent != EMBER_NONE ? first_stack + stack.parent : EMBER_NONE,
                               first_frame + stack.frame };
  }
  for (EmberModuleId id = 0; id < own->n_modules; id++)
    ember_names_set_naming (names, side->modules[id], own->names->naming[id]);
}

/* The square of a row is its weight times this. */
static double
get_sample_weight (const EmberSeries *series, gsize row, double heaviest_sample)
{
  return series->holds_waits ? WAIT_GRAIN_NS
                             : MIN ((double) series->weights[0][row], heaviest_sample);
}

/* Without times, a row may be many samples added up. None was heavier than the lightest row. */
static void
square_weights (EmberJointSide *side, EmberSeries *samples, EmberSeries *end)
{
  double heaviest_sample = HUGE_VAL;
  double sum = 0;
  double sum_of_squares = 0;

  for (gsize row = 0; row < samples->len && !side->profile->has_times; row++)
    if (samples->weights[0][row] > 0)
      heaviest_sample = MIN (heaviest_sample, (double) samples->weights[0][row]);
  for (const EmberSeries *series = samples; series < end; series++) {
    for (gsize row = 0; row < series->len; row++) {
      sum += (double) series->weights[0][row];
      sum_of_squares +=
          (double) series->weights[0][row] * get_sample_weight (series, row, heaviest_sample);
    }
  }

  side->typical_weight = sum > 0 ? sum_of_squares / sum : 0;
  side->square_unit = MAX (1, sum_of_squares / SQUARES_LIMIT);
  for (EmberSeries *series = samples; series < end; series++)
    for (gsize row = 0; row < series->len; row++)
      series->weights[1][row] =
          (guint64) ceil ((double) series->weights[0][row] *
                          get_sample_weight (series, row, heaviest_sample) / side->square_unit);
}

/* Adds a series for the side's samples and then, if the comparison has any, one for its waits. */
static void
add_samples (EmberJoint *joint, EmberJointSide *side, EmberStackId first_stack, gboolean with_waits)
{
  EmberProfile *profile = joint->profile;
  EmberSeriesId id = ember_profile_add_series (profile, 2);
  g_autoptr (EmberQuery) everything = ember_query_new ();
  g_autoptr (EmberQuery) query = ember_query_with_metric (everything, side->metric);
  g_auto (EmberSampleWalk) walk;

  if (with_waits) {
    ember_profile_add_series (profile, 2);
    profile->series[id + 1].holds_waits = TRUE;
  }
  ember_sample_walk_init (&walk, side->profile, query);
  while (ember_sample_walk_next (&walk)) {
    EmberSeries *series = &profile->series[walk.series->holds_waits ? id + 1 : id];
    gsize to = ember_series_grow (series, walk.len);

    for (guint i = 0; i < walk.len; i++, to++) {
      gsize from = walk.rows[i];

      series->time_ns[to] = walk.series->time_ns[from];
      series->thread[to] = side->threads[walk.series->thread[from]];
      series->cpu[to] = walk.series->cpu[from];
      series->stack[to] = first_stack + walk.series->stack[from];
      series->weights[0][to] = walk.weights[i];
    }
  }
  square_weights (side, &profile->series[id], profile->series + profile->n_series);
}

void
ember_joint_init (EmberJoint *joint)
{
  const EmberProfile *before = joint->sides[EMBER_BEFORE].profile;
  const EmberProfile *after = joint->sides[EMBER_AFTER].profile;
  g_autoptr (EmberProfile) profile = joint->profile = ember_profile_new ();

  profile->complete = before->complete && after->complete;
  profile->has_times = before->has_times && after->has_times;
  profile->duration_ns = MAX (before->duration_ns, after->duration_ns);

  ember_joint_match_modules (joint);
  g_autoptr (EmberNames) names = ember_names_new (profile->n_modules);
  ember_joint_match_functions (joint, names);

  g_autoptr (GHashTable) renamed = find_renamed_processes (joint);
  g_auto (EmberPairIndex) tasks = { 0 };
  add_tasks (joint, &joint->sides[EMBER_AFTER], renamed, &tasks);
  add_tasks (joint, &joint->sides[EMBER_BEFORE], renamed, &tasks);

  gboolean with_waits = ember_metric_has_waits (before, joint->sides[EMBER_BEFORE].metric) ||
                        ember_metric_has_waits (after, joint->sides[EMBER_AFTER].metric);
  for (EmberSide side = 0; side < EMBER_N_SIDES; side++) {
    add_samples (joint, &joint->sides[side], profile->n_stacks, with_waits);
    add_stacks (joint, &joint->sides[side], names);
  }

  EmberMetric metric = after->metrics[joint->sides[EMBER_AFTER].metric];
  metric.plus_waits = with_waits;
  for (metric.column = 0; metric.column < 2; metric.column++)
    for (metric.series = 0; metric.series < profile->n_series; metric.series += with_waits ? 2 : 1)
      ember_profile_add_metric (profile, &metric);

  ember_profile_freeze (profile);
  joint->profile = ember_profile_with_names (profile, names);
}

void
ember_joint_clear (EmberJoint *joint)
{
  for (EmberJointSide *side = joint->sides; side < joint->sides + EMBER_N_SIDES; side++) {
    ember_profile_unref (side->profile);
    g_free (side->modules);
    g_free (side->functions);
    g_free (side->processes);
    g_free (side->threads);
  }
  ember_profile_unref (joint->profile);
  g_array_unref (joint->modules);
}
