/* Made-up records, for what a real kernel does rarely or this machine cannot do at all. */
#include <fcntl.h>

#include "ingest/address-space.h"
#include "ingest/ingest.h"

typedef struct {
  EmberProfile *profile;
  EmberIngest *ingest;
} Scene;

static void
scene_clear (Scene *scene)
{
  ember_ingest_free (scene->ingest);
  ember_profile_unref (scene->profile);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Scene, scene_clear)

static Scene
scene_new_for (EmberIngestOptions options, const EmberIngestEvent *event)
{
  Scene scene = { ember_profile_new (), NULL };

  options.frequency_hz = 1000;
  options.max_chain = 127;
  ember_profile_add_cpu (scene.profile, 0);
  ember_profile_add_cpu (scene.profile, 2);
  scene.ingest = ember_ingest_new (scene.profile, &options, &(EmberIngestHost){ 0 }, NULL);
  ember_ingest_add_event (scene.ingest, event);
  return scene;
}

static Scene
scene_new (EmberIngestOptions options)
{
  return scene_new_for (options, &(EmberIngestEvent){ .metric = { "cpu" } });
}

static const EmberIngestEvent cycles = { { "cycles", EMBER_UNIT_COUNT }, .role = EMBER_ROLE_TIMER };

/* Each process here has one thread. */
#define ADD(scene, what, time, on_cpu, id, ...)                                    \
  ember_ingest_add ((scene).ingest, &(EmberPerfRecord){ .kind = EMBER_PERF_##what, \
                                                        .time_ns = (time),         \
                                                        .cpu = (on_cpu),           \
                                                        .pid = (id),               \
                                                        .tid = (id),               \
                                                        __VA_ARGS__ })
#define EXEC(scene, time, pid, text) \
  ADD (scene, NAME, time, 0, pid, .task = { pid, pid, .name = (text), .is_exec = TRUE })
#define MAP(scene, time, pid, file) \
  ADD (scene, MAP, time, 0, pid, .map = { 0x1000, 0x2000, .path = (file) })
#define SAMPLE(scene, time, cpu, pid, n) \
  ADD (scene, SAMPLE, time, cpu, pid,    \
       .sample = { .period = (n), .user_chain = (guint64[]){ 0x1234 }, .user_length = 1 })

static const char *
leaf_module (const Scene *scene, gsize sample)
{
  const EmberProfile *profile = scene->profile;

  return profile
      ->modules[profile->frames[profile->stacks[profile->series->stack[sample]].frame].module]
      .path;
}

static const EmberProcess *
process_of (const Scene *scene, gsize sample)
{
  return &scene->profile
              ->processes[scene->profile->threads[scene->profile->series->thread[sample]].process];
}

/* "tid@cpu start-end why" for each slice. */
static void
assert_slices (Scene *scene, guint64 end_ns, const char *expected)
{
  static const char *const ends[] = { "cut", "preempted", "blocked", "exited" };
  const EmberSlices *slices = &scene->profile->slices;
  g_autoptr (GString) text = g_string_new (NULL);

  ember_ingest_flush (scene->ingest, end_ns, TRUE);
  ember_profile_freeze (scene->profile);
  for (gsize i = 0; i < slices->len; i++)
    g_string_append_printf (
        text, "%s%d@%d %d-%d %s", i > 0 ? ", " : "", scene->profile->threads[slices->thread[i]].tid,
        slices->cpu[i], (int) slices->start_ns[i],
        (int) (slices->start_ns[i] + slices->duration_ns[i]), ends[slices->end[i]]);
  g_assert_cmpstr (text->str, ==, expected);
}

static void
test_fork_copies_maps_and_exec_clears_them (void)
{
  g_auto (Scene) scene = scene_new ((EmberIngestOptions){ 0 });

  EXEC (scene, 1, 10, "shell");
  MAP (scene, 2, 10, "/shell");
  ADD (scene, FORK, 3, 0, 10, .task = { 11, 11, 10, 10 });
  MAP (scene, 4, 10, "/later");
  SAMPLE (scene, 5, 0, 11, 1);
  EXEC (scene, 6, 11, "tool");
  SAMPLE (scene, 7, 0, 11, 1);

  g_assert_cmpstr (leaf_module (&scene, 0), ==, "/shell");
  g_assert_cmpstr (process_of (&scene, 0)->name, ==, "shell");
  g_assert_cmpint (process_of (&scene, 0)->end_ns, ==, 6);
  g_assert_cmpstr (leaf_module (&scene, 1), ==, "[unknown]");
  g_assert_cmpstr (process_of (&scene, 1)->name, ==, "tool");
}

static void
test_fork_and_exec_alone_are_one_process (void)
{
  g_auto (Scene) scene = scene_new ((EmberIngestOptions){ 0 });

  EXEC (scene, 1, 10, "shell");
  MAP (scene, 2, 10, "/shell");
  ADD (scene, FORK, 3, 0, 10, .task = { 11, 11, 10, 10 });
  EXEC (scene, 6, 11, "tool");
  SAMPLE (scene, 7, 0, 11, 1);

  g_assert_cmpuint (scene.profile->n_processes, ==, 2);
  g_assert_cmpstr (process_of (&scene, 0)->name, ==, "tool");
  g_assert_cmpstr (leaf_module (&scene, 0), ==, "[unknown]");
}

static void
test_maps_read_later_do_not_name_earlier_samples (void)
{
  g_auto (Scene) scene = scene_new ((EmberIngestOptions){ 0 });

  EXEC (scene, 1, 10, "app");
  MAP (scene, 2, 10, "/old");
  ember_ingest_describe_map (scene.ingest, 10, &(EmberPerfMap){ 0x1000, 0x2000, .path = "/old" },
                             20);
  SAMPLE (scene, 10, 0, 10, 1);
  ember_ingest_describe_map (scene.ingest, 10, &(EmberPerfMap){ 0x1000, 0x2000, .path = "/new" },
                             50);
  SAMPLE (scene, 49, 0, 10, 1);
  SAMPLE (scene, 50, 0, 10, 1);

  g_assert_cmpstr (leaf_module (&scene, 0), ==, "/old");
  g_assert_cmpstr (leaf_module (&scene, 1), ==, "[unknown]");
  g_assert_cmpstr (leaf_module (&scene, 2), ==, "/new");
}

static void
test_a_reused_pid_is_another_process (void)
{
  g_auto (Scene) scene = scene_new ((EmberIngestOptions){ 0 });

  EXEC (scene, 1, 10, "parent");
  MAP (scene, 2, 10, "/parent");
  EXEC (scene, 3, 11, "first");
  MAP (scene, 4, 11, "/first");
  SAMPLE (scene, 5, 0, 11, 1);
  ADD (scene, EXIT, 6, 0, 11, .task = { 11, 11 });
  ADD (scene, FORK, 7, 0, 10, .task = { 11, 11, 10, 10 });
  SAMPLE (scene, 8, 0, 11, 1);

  g_assert_cmpstr (leaf_module (&scene, 0), ==, "/first");
  g_assert_cmpstr (leaf_module (&scene, 1), ==, "/parent");
  g_assert_cmpint (process_of (&scene, 0)->end_ns, ==, 6);
  g_assert_cmpint (process_of (&scene, 1)->start_ns, ==, 7);
}

static void
test_cycles_are_weighed_by_time_on_the_cpu (void)
{
  g_auto (Scene) scene = scene_new_for ((EmberIngestOptions){ 0 }, &cycles);
  const EmberSeries *series = scene.profile->series;

  EXEC (scene, 100, 10, "app");
  SAMPLE (scene, 101, 0, 10, 1); /* the kernel starts from a period of one cycle */
  SAMPLE (scene, 150, 0, 10, 147);
  ADD (scene, SWITCH, 160, 0, 10, .switched = { .out = TRUE });
  ADD (scene, SWITCH, 900, 2, 10, .switched = { .out = FALSE });
  SAMPLE (scene, 930, 2, 10, 120);

  g_assert_cmpmem (series->weights[0], series->len * sizeof (guint64), ((guint64[]){ 1, 49, 40 }),
                   3 * sizeof (guint64));
  g_assert_cmpmem (series->weights[1], series->len * sizeof (guint64), ((guint64[]){ 1, 147, 120 }),
                   3 * sizeof (guint64));
  g_assert_cmpstr (scene.profile->metrics[1].name, ==, "cycles");
}

static void
test_cycles_of_the_whole_system_leave_out_idle (void)
{
  g_auto (Scene) scene = scene_new_for ((EmberIngestOptions){ .whole_system = TRUE }, &cycles);

  ADD (scene, SWITCH, 100, 0, 10, .switched = { .out = FALSE });
  ADD (scene, SWITCH, 130, 0, 10, .switched = { .out = TRUE });
  ADD (scene, SAMPLE, 500, 0, 0, .sample = { .period = 9, .in_kernel = TRUE });
  ADD (scene, SWITCH, 900, 0, 11, .switched = { .out = FALSE });
  SAMPLE (scene, 920, 0, 11, 150);

  g_assert_cmpuint (scene.profile->series->len, ==, 1);
  g_assert_cmpuint (scene.profile->series->weights[0][0], ==, 50);
}

static void
test_slices_follow_switches (void)
{
  g_auto (Scene) scene = scene_new ((EmberIngestOptions){ .whole_system = TRUE });

  SAMPLE (scene, 10, 0, 10, 1);
  ADD (scene, SWITCH, 20, 0, 10, .switched = { .out = TRUE, .preempted = TRUE });
  ADD (scene, SWITCH, 21, 0, 11, .switched = { .out = FALSE });
  ADD (scene, SWITCH, 30, 2, 10, .switched = { .out = FALSE });
  ADD (scene, EXIT, 40, 0, 11, .task = { 11, 11 });
  ADD (scene, SWITCH, 45, 0, -1, .switched = { .out = TRUE }); /* reaped already */
  assert_slices (&scene, 60, "10@0 10-20 preempted, 11@0 21-45 exited, 10@2 30-60 cut");
  g_assert_cmpint (scene.profile->threads[1].end_ns, ==, 45);
}

static void
test_a_loss_is_a_gap_and_not_running_time (void)
{
  g_auto (Scene) scene = scene_new ((EmberIngestOptions){ 0 });

  SAMPLE (scene, 10, 0, 10, 1);
  SAMPLE (scene, 20, 0, 10, 1);
  ember_ingest_flush (scene.ingest, 50, FALSE);
  SAMPLE (scene, 60, 2, 10, 1);
  ADD (scene, LOST, 70, 0, 11, .n_lost = 8);
  assert_slices (&scene, 80, "10@0 10-20 cut, 10@2 60-80 cut");
  g_assert_cmpint (scene.profile->gaps[0].start_ns, ==, 20);
  g_assert_cmpint (scene.profile->gaps[0].end_ns, ==, 70);
}

static void
test_throttling_and_strange_cpus_are_counted (void)
{
  g_auto (Scene) scene = scene_new ((EmberIngestOptions){ 0 });

  ADD (scene, THROTTLE, 10, 0, 10, .id = 0);
  SAMPLE (scene, 20, 1, 10, 1);
  SAMPLE (scene, 30, 70000, 10, 1);
  g_assert_cmpuint (ember_profile_get_diagnostic (scene.profile, EMBER_DIAGNOSTIC_THROTTLED), ==,
                    1);
  g_assert_cmpuint (ember_profile_get_diagnostic (scene.profile, EMBER_DIAGNOSTIC_SKIPPED), ==, 2);
}

static void
test_throttling_is_a_track_until_it_ends_or_its_thread_leaves (void)
{
  g_auto (Scene) scene = scene_new ((EmberIngestOptions){ 0 });
  const EmberPoints *points = &scene.profile->points;
  g_autoptr (GString) text = g_string_new (NULL);

  ADD (scene, UNTHROTTLE, 5, 0, 10, .id = 0);
  ADD (scene, THROTTLE, 10, 2, 10, .id = 0);
  ADD (scene, THROTTLE, 15, 2, 10, .id = 0);
  ADD (scene, THROTTLE, 18, 0, 11, .id = 0);
  ADD (scene, UNTHROTTLE, 20, 2, 10, .id = 0);
  ADD (scene, SWITCH, 30, 0, 11, .switched = { .out = TRUE });
  for (gsize i = 0; i < points->len; i++) {
    const EmberTrack *track = &scene.profile->tracks[points->track[i]];

    g_assert_cmpint (track->kind, ==, EMBER_TRACK_THROTTLED);
    g_string_append_printf (text, "%d@%d=%g ", (int) points->time_ns[i], track->cpu,
                            points->value[i]);
  }
  g_assert_cmpstr (text->str, ==, "10@2=1 18@0=1 20@2=0 30@0=0 ");
  g_assert_cmpuint (scene.profile->n_tracks, ==, 2);
}

static void
test_a_full_kernel_chain_is_cut (void)
{
  g_auto (Scene) scene = scene_new ((EmberIngestOptions){ 0 });
  const EmberProfile *profile = scene.profile;
  guint64 chain[127] = { 0 };

  ADD (scene, SAMPLE, 1, 0, 10,
       .sample = { .in_kernel = TRUE, .kernel_chain = chain, .kernel_length = 127 });
  ADD (scene, SAMPLE, 2, 0, 10,
       .sample = { .in_kernel = TRUE, .kernel_chain = chain, .kernel_length = 126 });
  for (gsize i = 0; i < 2; i++) {
    EmberStackId root = profile->series->stack[i];
    while (profile->stacks[root].parent != EMBER_NONE)
      root = profile->stacks[root].parent;
    g_assert_cmpstr (profile->modules[profile->frames[profile->stacks[root].frame].module].name, ==,
                     i == 0 ? "[truncated]" : "[kernel]");
  }
}

static void
test_mappings_replace_what_they_overlap (void)
{
  g_autoptr (GArray) space = ember_address_space_new ();
  g_autoptr (GRand) random = g_rand_new_with_seed (2);
  guint64 offsets[64] = { 0 }; /* by address; 0 where nothing is mapped */

  for (guint64 round = 1; round < 500; round++) {
    guint64 start = (guint64) g_rand_int_range (random, 0, 50);
    EmberMapping mapping = { .range = { start, start + (guint64) g_rand_int_range (random, 0, 12),
                                        round * 100 } };

    ember_address_space_add (space, &mapping);
    for (guint64 address = start; address < mapping.range.end; address++)
      offsets[address] = round * 100 + address - start;
    for (guint64 address = 0; address < G_N_ELEMENTS (offsets); address++) {
      const EmberMapping *found = ember_address_space_find (space, address);
      g_assert_cmpuint (found != NULL ? found->range.file_offset + address - found->range.start : 0,
                        ==, offsets[address]);
    }
  }
}

#define SECONDS(n) ((n) *G_GUINT64_CONSTANT (1000000000))

static void
test_a_process_is_forgotten_only_when_long_gone (void)
{
  g_auto (Scene) scene = scene_new ((EmberIngestOptions){ .whole_system = TRUE });

  EXEC (scene, 1, 10, "first");
  MAP (scene, 2, 10, "/first");
  ADD (scene, EXIT, 3, 0, 10, .task = { 10, 10 });
  ember_ingest_flush (scene.ingest, SECONDS (4), FALSE);
  SAMPLE (scene, SECONDS (4), 0, 10, 1);
  ember_ingest_flush (scene.ingest, SECONDS (8), FALSE);
  g_assert_cmpuint (ember_ingest_find_process (scene.ingest, 10), ==, 0);

  ember_ingest_flush (scene.ingest, SECONDS (10), FALSE);
  g_assert_cmpuint (ember_ingest_find_process (scene.ingest, 10), ==, EMBER_NONE);
  /* Without a tid, a sample is of whatever its CPU ran last. */
  SAMPLE (scene, SECONDS (11), 0, -1, 1);
  g_assert_cmpstr (leaf_module (&scene, 0), ==, "/first");
  g_assert_cmpstr (process_of (&scene, 1)->name, ==, "[unknown]");
}

static void
test_forgetting_spares_the_heir_of_a_pid (void)
{
  g_auto (Scene) scene = scene_new ((EmberIngestOptions){ 0 });

  EXEC (scene, 1, 10, "first");
  EXEC (scene, 2, 10, "second");
  MAP (scene, 3, 10, "/second");
  for (guint i = 1; i <= 3; i++)
    ember_ingest_flush (scene.ingest, SECONDS (20) * i, FALSE);
  SAMPLE (scene, SECONDS (61), 0, 10, 1);

  g_assert_cmpstr (process_of (&scene, 0)->name, ==, "second");
  g_assert_cmpstr (leaf_module (&scene, 0), ==, "/second");
  g_assert_cmpuint (scene.profile->n_threads, ==, 2);
}

/* Notes in @opened each descriptor that it gives. */
static EmberBinary *
open_self (gpointer opened, gint32 pid, const EmberPerfMap *map)
{
  int fd = open ("/proc/self/exe", O_RDONLY | O_CLOEXEC);

  g_array_append_val (opened, fd);
  return ember_binary_new_from_fd (fd, map->path, NULL);
}

static void
test_a_file_is_held_while_mapped_or_once_sampled (void)
{
  static const char *const paths[] = { "/sampled", "/running", "/neither" };
  g_autoptr (GArray) opened = g_array_new (FALSE, FALSE, sizeof (int));
  g_auto (Scene) scene = { ember_profile_new (), NULL };

  ember_profile_add_cpu (scene.profile, 0);
  scene.ingest = ember_ingest_new (scene.profile, &(EmberIngestOptions){ .max_chain = 127 },
                                   &(EmberIngestHost){ .open_binary = open_self }, opened);
  ember_ingest_add_event (scene.ingest, &(EmberIngestEvent){ .metric = { "cpu" } });
  for (gint32 pid = 1; pid <= 3; pid++)
    MAP (scene, 1, pid, paths[pid - 1]);
  SAMPLE (scene, 2, 0, 1, 1);
  ADD (scene, EXIT, 3, 0, 1, .task = { 1, 1 });
  ADD (scene, EXIT, 3, 0, 3, .task = { 3, 3 });
  for (guint i = 1; i <= 2; i++)
    ember_ingest_flush (scene.ingest, SECONDS (20) * i, FALSE);
  for (guint i = 0; i < 3; i++)
    g_assert_cmpint (fcntl (g_array_index (opened, int, i), F_GETFD) >= 0, ==, i < 2);

  MAP (scene, SECONDS (41), 4, paths[0]);
  SAMPLE (scene, SECONDS (41), 0, 4, 1);
  g_assert_cmpuint (opened->len, ==, 3);
  g_assert_cmpstr (leaf_module (&scene, 1), ==, paths[0]);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/ingest/fork-copies-maps-and-exec-clears-them",
                   test_fork_copies_maps_and_exec_clears_them);
  g_test_add_func ("/ingest/a-reused-pid-is-another-process", test_a_reused_pid_is_another_process);
  g_test_add_func ("/ingest/cycles-are-weighed-by-time-on-the-cpu",
                   test_cycles_are_weighed_by_time_on_the_cpu);
  g_test_add_func ("/ingest/cycles-of-the-whole-system-leave-out-idle",
                   test_cycles_of_the_whole_system_leave_out_idle);
  g_test_add_func ("/ingest/slices-follow-switches", test_slices_follow_switches);
  g_test_add_func ("/ingest/a-loss-is-a-gap-and-not-running-time",
                   test_a_loss_is_a_gap_and_not_running_time);
  g_test_add_func ("/ingest/throttling-and-strange-cpus-are-counted",
                   test_throttling_and_strange_cpus_are_counted);
  g_test_add_func ("/ingest/throttling-is-a-track-until-it-ends-or-its-thread-leaves",
                   test_throttling_is_a_track_until_it_ends_or_its_thread_leaves);
  g_test_add_func ("/ingest/a-full-kernel-chain-is-cut", test_a_full_kernel_chain_is_cut);
  g_test_add_func ("/ingest/mappings-replace-what-they-overlap",
                   test_mappings_replace_what_they_overlap);
  g_test_add_func ("/ingest/fork-and-exec-alone-are-one-process",
                   test_fork_and_exec_alone_are_one_process);
  g_test_add_func ("/ingest/maps-read-later-do-not-name-earlier-samples",
                   test_maps_read_later_do_not_name_earlier_samples);
  g_test_add_func ("/ingest/a-process-is-forgotten-only-when-long-gone",
                   test_a_process_is_forgotten_only_when_long_gone);
  g_test_add_func ("/ingest/forgetting-spares-the-heir-of-a-pid",
                   test_forgetting_spares_the_heir_of_a_pid);
  g_test_add_func ("/ingest/a-file-is-held-while-mapped-or-once-sampled",
                   test_a_file_is_held_while_mapped_or_once_sampled);
  return g_test_run ();
}
