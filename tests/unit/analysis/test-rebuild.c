/* Trimming and merging. */
#include <math.h>

#include "analysis/rebuild/rebuild.h"
#include "analysis/samples.h"
#include "random-cases.h"
#include "support/profile-text.h"

static void
assert_same_frames (const Case *c, const Sample *sample, const EmberProfile *trimmed,
                    EmberStackId stack)
{
  guint n = 0;

  for (; stack != EMBER_NONE; stack = trimmed->stacks[stack].parent) {
    guint32 length;
    const EmberLocation *chain =
        ember_names_get_chain (trimmed->names, trimmed->stacks[stack].frame, &length);

    for (; length-- > 0; n++) {
      g_assert_cmpuint (n, <, sample->n_frames);

      EmberLocation expected =
          sample->frames[c->tree->query->inverted ? sample->n_frames - 1 - n : n];
      const EmberFunction *old = &c->profile->names->functions[expected.function];
      const EmberFunction *new = &trimmed->names->functions[chain[length].function];
      g_assert_cmpstr (new->name, ==, old->name);
      g_assert_cmpstr (trimmed->modules[new->module].path, ==,
                       c->profile->modules[old->module].path);
      g_assert_cmpuint (chain[length].line, ==, expected.line);
    }
  }
  g_assert_cmpuint (n, ==, sample->n_frames);
}

static void
assert_all_is_used (const EmberProfile *profile)
{
  g_autofree guint8 *stacks = g_new0 (guint8, profile->n_stacks);
  g_autofree guint8 *frames = g_new0 (guint8, profile->n_frames);
  g_autofree guint8 *modules = g_new0 (guint8, profile->n_modules);

  for (gsize row = 0; row < profile->series[0].len; row++) {
    for (EmberStackId id = profile->series[0].stack[row]; id != EMBER_NONE;
         id = profile->stacks[id].parent) {
      EmberFrameId frame = profile->stacks[id].frame;

      stacks[id] = frames[frame] = modules[profile->frames[frame].module] = TRUE;
    }
  }
  g_assert_true (profile->n_stacks == 0 || (memchr (stacks, 0, profile->n_stacks) == NULL &&
                                            memchr (frames, 0, profile->n_frames) == NULL &&
                                            memchr (modules, 0, profile->n_modules) == NULL));
}

static void
a_trim_has_just_the_samples_of_its_query (const Case *c)
{
  const EmberQuery *query = c->tree->query;
  g_autoptr (EmberProfile) trimmed = ember_profile_trim (c->profile, query, 0, NULL);
  const EmberSeries *series = &trimmed->series[0];

  g_assert_cmpuint (series->len, ==, c->n_samples);
  for (guint i = 0; i < c->n_samples; i++) {
    const Sample *sample = &c->samples[i];

    g_assert_cmpuint (series->weights[0][i], ==, sample->weight);
    g_assert_cmpuint (series->cpu[i], ==, sample->cpu);
    g_assert_cmpint (series->time_ns[i] + query->from_ns, ==,
                     c->profile->series[0].time_ns[sample->row]);
    g_assert_cmpint (trimmed->threads[series->thread[i]].tid, ==,
                     c->profile->threads[sample->thread].tid);
    assert_same_frames (c, sample, trimmed, series->stack[i]);
  }
  assert_all_is_used (trimmed);
}

static void
add_other_tables (EmberProfile *profile)
{
  for (EmberProcessId process = 0; process < 2; process++) {
    EmberTrack track = { EMBER_TRACK_RESIDENT, .cpu = EMBER_NO_CPU, .process = process };
    EmberMarkKind kind = { "group", process == 0 ? "of a" : "of b", EMBER_LEVEL_NONE };
    EmberTrackId id = ember_profile_add_track (profile, &track);

    for (gint64 time_ns = 0; time_ns < 100; time_ns += 15)
      ember_points_append (&profile->points, id, time_ns, (double) time_ns);
    ember_marks_append (&profile->marks, ember_profile_add_mark_kind (profile, &kind), process, 15,
                        10, "hello");
    ember_slices_append (&profile->slices, 0, 90, process, (EmberCpu) process, EMBER_SLICE_BLOCKED);
  }
  ember_profile_add_total (profile, &(EmberTotal){ "faults", 10, 100, 100 });
  ember_profile_add_gap (profile, &(EmberGap){ 2, 4, 0, 3 });
  ember_profile_add_gap (profile, &(EmberGap){ 55, 70, 0, 4 });
  ember_profile_count (profile, EMBER_DIAGNOSTIC_LOST, 7);
  ember_profile_set_property (profile, EMBER_PROPERTY_COMMAND, "b --password=x");
  ember_profile_set_property (profile, EMBER_PROPERTY_CLOCK_START, "1000");
}

/* 100 ns of the processes "a" and "b", with a row or two in every table. */
static EmberProfile *
full_profile (void)
{
  return profile_from_text_and (
      "main;work 5 time=0 thread=a/a\n"
      "main;other 7 time=30 thread=b/b cpu=1\n"
      "main;lock 30 time=10 thread=a/a state=blocked waker=b/b from=main;unlock\n"
      "main;read 5 time=42 thread=a/a state=blocked waker=sshd\n"
      "main;nap 50 time=50 thread=a/a state=blocked waker=interrupt",
      add_other_tables);
}

static guint64
weigh (const EmberProfile *profile, const char *metric)
{
  EmberMetricId id = ember_profile_find_metric (profile, metric);

  g_assert_cmpuint (id, !=, EMBER_NONE);
  return ember_samples_sum_metric (profile, id).weight;
}

static void
test_a_range_clips_every_table (void)
{
  g_autoptr (EmberProfile) profile = full_profile ();
  g_autoptr (EmberQuery) all = ember_query_new ();
  g_autoptr (EmberQuery) query = ember_query_with_range (all, 20, 60);
  g_autoptr (EmberProfile) cut = ember_profile_trim (profile, query, EMBER_TRIM_ALL_METRICS, NULL);
  const EmberSeries *waits = &cut->series[cut->waits];

  g_assert_cmpint (cut->duration_ns, ==, 40);
  g_assert_cmpuint (weigh (cut, "wait"), ==, 20 + 5 + 10);
  g_assert_cmpuint (weigh (cut, "wall"), ==, 35 + 7);
  g_assert_cmpint (waits->time_ns[0], ==, 0);
  g_assert_cmpstr (cut->threads[waits->waker[0]].name, ==, "b");
  g_assert_cmpuint (waits->waker_stack[0], !=, EMBER_NONE);
  g_assert_cmpstr (cut->outsiders[waits->waker[1]].name, ==, "sshd");
  g_assert_cmpuint (waits->wake[2], ==, EMBER_WAKE_NOT_YET);

  g_assert_cmpint (cut->slices.duration_ns[0], ==, 40);
  g_assert_cmpuint (cut->slices.end[0], ==, EMBER_SLICE_CUT);
  g_assert_cmpint (cut->marks.duration_ns[0], ==, 5);
  g_assert_cmpuint (cut->tracks[0].n_points, ==, 3);
  g_assert_cmpint (cut->points.time_ns[0], ==, 0);
  g_assert_cmpfloat (cut->points.value[0], ==, 15);
  g_assert_cmpuint (cut->n_gaps, ==, 1);
  g_assert_cmpuint (ember_profile_get_diagnostic (cut, EMBER_DIAGNOSTIC_LOST), ==, 4);
  g_assert_cmpuint (cut->n_totals, ==, 0);
  g_assert_cmpstr (ember_profile_get_property (cut, EMBER_PROPERTY_CLOCK_START), ==, "1020");
}

static void
test_nothing_stays_of_another_process (void)
{
  g_autoptr (EmberProfile) profile = full_profile ();
  g_autoptr (EmberQuery) all = ember_query_new ();
  g_autoptr (EmberQuery) query = ember_query_with_processes (all, (guint32[]){ 0 }, 1);
  g_autoptr (EmberProfile) a = ember_profile_trim (profile, query, EMBER_TRIM_ALL_METRICS, NULL);

  g_assert_cmpuint (weigh (a, "wall"), ==, 90);
  g_assert_true (a->n_processes == 1 && a->n_threads == 1 && a->n_outsiders == 0);
  g_assert_true (a->n_tracks == 1 && a->n_mark_kinds == 1 && a->slices.len == 1);
  g_assert_cmpuint (a->series[a->waits].wake[0], ==, EMBER_WAKE_OUTSIDER);
  g_assert_cmpuint (a->names->n_functions, ==, 5); /* neither "other" nor "unlock" */
  g_assert_null (ember_profile_get_property (a, EMBER_PROPERTY_COMMAND));
}

static void
add_twin_tracks (EmberProfile *profile)
{
  EmberTrack track = { EMBER_TRACK_PROGRAM, "queue", EMBER_NO_CPU, .process = EMBER_NONE };

  for (int i = 0; i < 2; i++)
    ember_points_append (&profile->points, ember_profile_add_track (profile, &track), 0, i);
}

static void
test_tracks_of_one_name_stay_two (void)
{
  g_autoptr (EmberProfile) profile = profile_from_text_and ("main 1", add_twin_tracks);
  g_autoptr (EmberQuery) all = ember_query_new ();
  g_autoptr (EmberProfile) copy = ember_profile_trim (profile, all, 0, NULL);

  g_assert_cmpuint (copy->n_tracks, ==, 2);
}

static EmberProfile *
merge (const EmberProfile *a, const EmberProfile *b, GError **error)
{
  return ember_profile_merge ((EmberMergeInput[]){ { a, "first" }, { b, "second" } }, 2, NULL,
                              error);
}

static void
test_a_merge_lays_every_table_end_to_end (void)
{
  g_autoptr (EmberProfile) profile = full_profile ();
  g_autoptr (EmberProfile) both = merge (profile, profile, NULL);
  const EmberSeries *waits = &both->series[both->waits];

  g_assert_cmpint (both->duration_ns, ==, 200);
  g_assert_cmpuint (both->n_series, ==, 2);
  g_assert_cmpuint (weigh (both, "wall"), ==, 2 * weigh (profile, "wall"));
  g_assert_cmpuint (weigh (both, "wait"), ==, 2 * weigh (profile, "wait"));
  g_assert_cmpuint (both->n_stacks, ==, profile->n_stacks);
  g_assert_cmpint (waits->time_ns[3], ==, 110);
  g_assert_true (waits->thread[3] == 2 && waits->waker[3] == 3);
  g_assert_cmpstr (both->outsiders[waits->waker[4]].name, ==, "sshd");
  g_assert_cmpint (both->threads[0].end_ns, <=, 100);
  g_assert_cmpint (both->slices.start_ns[3], ==, 100);
  g_assert_cmpuint (both->n_tracks, ==, 4);
  g_assert_true (isnan (both->points.value[both->tracks[0].n_points - 1]));
  g_assert_cmpuint (both->marks.len, ==, 4 + 2);
  g_assert_cmpuint (both->totals[0].raw, ==, 20);
  g_assert_cmpuint (ember_profile_get_diagnostic (both, EMBER_DIAGNOSTIC_LOST), ==, 14);
  g_assert_cmpuint (both->n_warnings, ==, 0);
}

static void
test_an_input_without_times_or_waits (void)
{
  g_autoptr (EmberProfile) full = full_profile ();
  g_autoptr (EmberProfile) plain = profile_from_text ("elsewhere 1000");

  plain->has_times = FALSE;

  g_autoptr (EmberProfile) both = merge (plain, full, NULL);
  g_assert_false (both->has_times);
  g_assert_true (both->slices.len == 0 && both->marks.len == 0 && both->n_tracks == 0);
  g_assert_cmpuint (weigh (both, "cpu"), ==, 1012);
  g_assert_cmpuint (weigh (both, "wall"), ==, weigh (full, "wall"));
  g_assert_nonnull (strstr (both->warnings[0], "only some"));
  g_assert_cmpuint (both->n_totals, ==, 0);
  /* It had the same offset in the same module as "main". */
  profile_function (both, "elsewhere");
  profile_function (both, "main");
}

static void
test_builds_stay_apart (void)
{
  g_autoptr (EmberProfile) old = profile_from_text ("main 1");
  g_autoptr (EmberProfile) new = profile_from_text ("main 1");

  old->modules[0].build_id = "aa";
  new->modules[0].build_id = "bb";

  g_autoptr (EmberProfile) different = merge (old, new, NULL);
  g_autoptr (EmberProfile) same = merge (old, old, NULL);
  g_assert_true (different->n_modules == 2 && different->names->n_functions == 2);
  g_assert_true (same->n_modules == 1 && same->names->n_functions == 1);
}

static void
assert_refused (const EmberProfile *a, const EmberProfile *b, const char *words)
{
  g_autoptr (GError) error = NULL;

  g_assert_null (merge (a, b, &error));
  g_assert_nonnull (strstr (error->message, words));
}

static void
test_metrics_that_cannot_be_added (void)
{
  g_autoptr (EmberProfile) a = profile_from_text ("main 10000000000000000000");
  g_autoptr (EmberProfile) b = profile_from_text ("main 1");

  assert_refused (a, a, "64 bits");
  b->metrics[0].unit = EMBER_UNIT_COUNT;
  assert_refused (a, b, "“nanoseconds” in “first”, but “count” in “second”");
  b->metrics[0].name = "samples";
  assert_refused (a, b, "“first” has: cpu. “second” has: samples.");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_data_func ("/trim/random", a_trim_has_just_the_samples_of_its_query, for_all_cases);
  g_test_add_func ("/trim/range", test_a_range_clips_every_table);
  g_test_add_func ("/trim/process", test_nothing_stays_of_another_process);
  g_test_add_func ("/trim/tracks", test_tracks_of_one_name_stay_two);
  g_test_add_func ("/merge/tables", test_a_merge_lays_every_table_end_to_end);
  g_test_add_func ("/merge/timeless", test_an_input_without_times_or_waits);
  g_test_add_func ("/merge/builds", test_builds_stay_apart);
  g_test_add_func ("/merge/refusals", test_metrics_that_cannot_be_added);
  return g_test_run ();
}
