#include "analysis/compare/comparison.h"
#include "analysis/overview.h"
#include "analysis/quality.h"
#include "analysis/sites.h"
#include "analysis/waits/holdups.h"
#include "analysis/waits/sentences.h"
#include "spell.h"

#define SWITCH ";schedule_[k];__schedule_[k]"
#define LOCK ";libc.so.6`pthread_mutex_lock;futex_wait_[k]" SWITCH
#define CONDITION ";libc.so.6`pthread_cond_wait;futex_wait_[k]" SWITCH
#define SLEEP ";libc.so.6`nanosleep;do_nanosleep_[k]" SWITCH

static const char holder[] =
    "main;save;flush_log:7" SLEEP " 90 time=0 state=blocked waker=interrupt thread=app/writer\n"
    "main;save 10 time=90 thread=app/writer\n"
    "main;work 5 time=0 thread=app/worker\n"
    "main;commit:3" LOCK
    " 95 time=5 state=blocked waker=app/writer from=main;save thread=app/worker\n"
    "main;commit:3" LOCK " 2 time=100 state=woken waker=app/writer thread=app/worker\n";

static EmberCallTree *
tree_of (EmberProfile *profile, const char *metric, gint64 from_ns, gint64 to_ns)
{
  g_autoptr (EmberAnalyzer) analyzer = ember_analyzer_new (profile);
  g_autoptr (EmberQuery) all = ember_query_new ();
  g_autoptr (EmberQuery) of =
      ember_query_with_metric (all, ember_profile_find_metric (profile, metric));
  g_autoptr (EmberQuery) query = ember_query_with_range (of, from_ns, to_ns);

  return ember_analyzer_build_tree (analyzer, query, NULL);
}

static void
test_a_range_clips_waits (void)
{
  g_autoptr (GRand) dice = g_rand_new_with_seed (1);
  g_autoptr (GString) text = g_string_new ("main 7 time=50000\n");
  gint64 now_ns[6] = { 0 };

  for (guint i = 0; i < 3000; i++) {
    guint thread = i % G_N_ELEMENTS (now_ns);
    gint32 length_ns =
        g_rand_int_range (dice, 0, g_rand_int_range (dice, 0, 200) == 0 ? 40000 : 200);

    g_string_append_printf (text, "main %d state=blocked time=%" G_GINT64_FORMAT " thread=a/%u\n",
                            length_ns, now_ns[thread], thread);
    now_ns[thread] += length_ns + 1;
  }

  g_autoptr (EmberProfile) profile = profile_from_text (text->str);
  const EmberSeries *waits = &profile->series[profile->waits];
  for (guint i = 0; i < 100; i++) {
    gint64 from_ns = g_rand_int_range (dice, 0, (gint32) profile->duration_ns);
    gint64 to_ns = from_ns + g_rand_int_range (dice, 0, i % 2 == 0 ? 100 : 50000);
    guint64 expected = from_ns <= 50000 && 50000 < to_ns ? 7 : 0;
    g_autoptr (EmberCallTree) tree = tree_of (profile, "wall", from_ns, to_ns);

    for (gsize row = 0; row < waits->len; row++) {
      gint64 end_ns = MIN (waits->time_ns[row] + (gint64) waits->weights[0][row], to_ns);
      expected += (guint64) MAX (end_ns - MAX (waits->time_ns[row], from_ns), 0);
    }
    g_assert_cmpuint (tree->total[EMBER_ROOT_NODE], ==, expected);
    g_assert_cmpuint (ember_samples_sum (profile, tree->query).weight, ==, expected);
  }
}

static void
assert_wait (const char *stack, const char *kind, const char *function)
{
  g_autofree char *text = g_strconcat (stack, " 1 state=blocked", NULL);
  g_autoptr (EmberProfile) profile = profile_from_text (text);
  g_autoptr (EmberWaitKinds) kinds = ember_wait_kinds_new (profile);
  EmberWakerRow row = ember_waker_row_for_wait (kinds, 0);

  g_assert_cmpstr (ember_wait_kind_get_name (row.kind), ==, kind);
  g_assert_cmpstr (profile->names->functions[row.function].name, ==, function);
}

static void
test_stacks_tell_kinds_and_functions (void)
{
  assert_wait ("main;f" LOCK, "lock", "f");
  assert_wait ("main;f" CONDITION, "condition", "f");
  assert_wait ("main;f;__arm64_sys_ppoll_[k];schedule_hrtimeout_range_[k]" SWITCH, "poll", "f");
  assert_wait ("f;libc.so.6`read;vfs_read_[k];anon_pipe_read.isra.0_[k]" SWITCH, "pipe", "f");
  assert_wait ("f;libc.so.6`read;vfs_read_[k];filemap_read_[k];io_schedule_[k]", "disk", "f");
  assert_wait ("f;ext4_file_write_iter_[k];rwsem_down_write_slowpath_[k]" SWITCH, "lock", "f");
  assert_wait ("f;__do_sys_wait4_[k]" SWITCH, "child", "f");
  assert_wait ("f;get_signal_[k];do_signal_stop_[k]" SWITCH, "stopped", "f");
  assert_wait ("f;something_new_[k]" SWITCH, "unknown", "f");

  /* Without the kernel's frames. */
  assert_wait ("f;libc.so.6`__GI___clock_nanosleep", "sleep", "f");
  assert_wait ("f;libc.so.6`__GI___libc_read", "io", "f");
  assert_wait ("f;libc.so.6`sleep;handler;libc.so.6`open", "unknown", "handler");

  /* Runtimes, static programs, stripped code, and threads without code of the program's. */
  assert_wait ("main.f;runtime.notesleep;runtime.futex.abi0;do_futex_[k]", "condition", "main.f");
  assert_wait ("f;pthread_cond_wait;__futex_abstimed_wait_common;do_futex_[k]", "condition", "f");
  assert_wait ("main;app+0x10" SLEEP, "sleep", "nanosleep");
  assert_wait ("libc.so.6`start_thread;libuv.so.1`work" CONDITION, "condition", "work");
  assert_wait ("kthread_[k];worker_thread_[k]" SWITCH, "condition", "worker_thread");
}

static void
test_the_waker_tells_joins_and_local_packets (void)
{
  g_autoptr (EmberProfile) profile = profile_from_text (
      "f;futex_wait_[k] 1 state=blocked waker=app/b "
      "from=do_exit_[k];mm_release_[k];futex_wake_[k]\n"
      "f;sk_wait_data_[k] 1 state=blocked waker=app/b from=g;__dev_queue_xmit_[k];do_softirq_[k]\n"
      "f;sk_wait_data_[k] 1 state=blocked waker=app/b "
      "from=g;__dev_queue_xmit_[k];irq_exit_rcu_[k]");
  g_autoptr (EmberWaitKinds) kinds = ember_wait_kinds_new (profile);

  kinds->waits->wake[1] = kinds->waits->wake[2] = EMBER_WAKE_INTERRUPT;
  g_assert_cmpint (ember_wait_kinds_get (kinds, 0), ==, EMBER_WAIT_KIND_JOIN);
  g_assert_cmpint (ember_wait_kinds_get_wake (kinds, 1), ==, EMBER_WAKE_THREAD);
  g_assert_cmpint (ember_wait_kinds_get_wake (kinds, 2), ==, EMBER_WAKE_INTERRUPT);
}

static void
test_self_goes_to_the_function_that_waited (void)
{
  g_autoptr (EmberProfile) profile = profile_from_text (holder);
  g_autoptr (EmberCallTree) tree = tree_of (profile, "wall", 0, G_MAXINT64);
  g_autoptr (EmberFunctionCosts) costs = ember_function_costs_new (tree);
  EmberFunctionId commit = profile_function (profile, "commit");
  EmberIdSet just_commit = { &commit, 1 };

  assert_functions (
      tree, g_array_set_size (ember_function_costs_sort (costs, EMBER_SORT_SELF, TRUE), 6),
      "commit=97/97 flush_log=90/90 save=10/100 work=5/5 main=0/202 __schedule=0/187");
  g_assert_cmpint (ember_function_costs_get_kind (costs, commit), ==, EMBER_WAIT_KIND_LOCK);
  g_assert_cmpint (ember_function_costs_get_kind (costs, profile_function (profile, "work")), ==,
                   EMBER_N_WAIT_KINDS);
  g_assert_cmpuint (tree->waited[EMBER_ROOT_NODE], ==, 187);
  g_assert_cmpuint (tree->runnable[EMBER_ROOT_NODE], ==, 2);

  /* Every other table says the same. */
  g_autoptr (GArray) threads = ember_breakdown (tree, EMBER_BY_THREAD, &just_commit);
  g_autoptr (GArray) lines = ember_breakdown_by_line (tree, &just_commit);
  g_autoptr (GArray) places = ember_sites_by_line (tree, NULL);
  g_autoptr (GArray) within = ember_sites_by_line_within (tree, &just_commit);
  assert_functions (tree, ember_call_tree_get_callers (tree, commit), "main=97/97");
  g_assert_cmpuint (ember_breakdown_sum (tree, &just_commit).self, ==, 97);
  g_assert_cmpuint (g_array_index (threads, EmberCostRow, 0).self, ==, 97);
  g_assert_cmpuint (g_array_index (lines, EmberLineRow, 0).self, ==, 97);
  g_assert_cmpuint (g_array_index (places, EmberPlaceRow, 0).place.line, ==, 3);
  g_assert_cmpuint (g_array_index (within, EmberPlaceRow, 0).self, ==, 97);
}

static void
assert_wakers (EmberProfile *profile, const char *name, gint64 from_ns, const char *expected)
{
  g_autoptr (EmberCallTree) tree = tree_of (profile, "cpu", from_ns, G_MAXINT64);
  EmberFunctionId function = profile_function (profile, name);
  g_autoptr (GArray) rows = ember_find_wakers (tree, &(EmberIdSet){ &function, 1 }, NULL);
  g_autoptr (GString) text = g_string_new (NULL);

  for (guint i = 0; i < rows->len; i++) {
    g_autofree char *line =
        ember_describe_waker_row (profile, &g_array_index (rows, EmberWakerRow, i));
    g_string_append_printf (text, i > 0 ? "\n%s" : "%s", line);
  }
  g_assert_cmpstr (text->str, ==, expected);
}

static void
test_wakers_say_what_the_waker_did (void)
{
  g_autoptr (EmberProfile) profile = profile_from_text (holder);

  assert_wakers (profile, "commit", 0,
                 "Waited 95 ns for a lock in “commit”. Woken by “writer”, which had spent 89.5% of "
                 "that time asleep in “flush_log”.\n"
                 "Waited 2 ns for a CPU in “commit”.");
  assert_wakers (profile, "commit", 88,
                 "Waited 12 ns for a lock in “commit”. Woken by “writer”, which had spent 83.3% of "
                 "that time running in “save”.\n"
                 "Waited 2 ns for a CPU in “commit”.");
  assert_wakers (profile, "flush_log", 0, "Waited 90 ns asleep in “flush_log”. Woken by a timer.");
}

static void
test_a_queue_leads_to_its_head (void)
{
  g_autofree char *text = g_strconcat (
      holder, "main;commit:3" LOCK " 99 time=4 state=blocked waker=app/worker thread=app/late",
      NULL);
  g_autoptr (EmberProfile) profile = profile_from_text (text);

  assert_wakers (profile, "commit", 0,
                 "Waited 99 ns for a lock in “commit”. Woken by “worker”, which had queued for it "
                 "too, behind “writer”, asleep in “flush_log”.\n"
                 "Waited 95 ns for a lock in “commit”. Woken by “writer”, which had spent 89.5% of "
                 "that time asleep in “flush_log”.\n"
                 "Waited 2 ns for a CPU in “commit”.");
}

static void
test_runnable_time_names_who_held_the_cpu (void)
{
  g_autoptr (EmberProfile) profile =
      profile_from_text ("spin 50 time=10 state=preempted cpu=1 thread=app/a\n"
                         "spin 20 time=20 state=preempted cpu=1 thread=app/b\n"
                         "hog 1 thread=app/hog");
  EmberSlices slices = { 0 };

  ember_slices_append (&slices, 0, 45, 2, 1, EMBER_SLICE_BLOCKED);
  ember_slices_append (&slices, 45, 15, 2, 0, EMBER_SLICE_BLOCKED);
  profile->slices = slices;
  assert_wakers (
      profile, "spin", 0,
      "Waited 55 ns for a CPU in “spin”. The CPU was held by “hog”.\n"
      "Waited 15 ns for a CPU in “spin”. The CPU ran something that was not recorded, or "
      "was waking up.");
  ember_slices_clear (&slices);
}

static void
assert_overview (const char *text, const char *expected, guint64 left_out_ns)
{
  g_autoptr (EmberProfile) profile = profile_from_text (text);
  g_autoptr (EmberOverview) overview = ember_overview_new (profile);

  g_assert_cmpstr (overview->text, ==, expected);
  g_assert_cmpint (overview->note != NULL, ==, left_out_ns > 0);
  if (profile->waits != EMBER_NONE) {
    g_autoptr (EmberWaitKinds) kinds = ember_wait_kinds_new (profile);
    g_assert_cmpuint (ember_find_holdups (kinds).left_out_ns, ==, left_out_ns);
  }
}

#define IDLERS                                                                 \
  "pool" CONDITION " 100 time=0 state=blocked waker=none thread=app/p1\n"      \
  "pool" CONDITION " 100 time=0 state=blocked waker=interrupt thread=app/p2\n" \
  "sh;do_wait_[k] 100 time=0 state=blocked waker=app/app thread=sh/sh\n"

static void
test_idle_threads_do_not_drown_the_overview (void)
{
  assert_overview ("main;f 3\nmain;g 1", "The hottest function is “f”, with 75.0% of the CPU time.",
                   0);
  assert_overview ("f 10 time=0\nnap" SLEEP " 90 time=10 state=blocked waker=none",
                   "The program waited 90.0% of the time, mostly asleep in “nap”.", 0);
  assert_overview (IDLERS "f 10 time=0\nget;pipe_read_[k] 90 time=10 state=blocked waker=cat",
                   "The threads waited 90.0% of the time, mostly for a pipe in “get”. Woken by "
                   "“cat”, which was not recorded.",
                   300);
  assert_overview (
      IDLERS "f 100 time=0\ntick" SLEEP " 100 time=0 state=blocked thread=app/clock",
      "The threads ran 100.0% of the time. The hottest function is “f”, with 100.0% of "
      "the CPU time.",
      400);
  /* When all are idle, that time counts once. */
  assert_overview (IDLERS "f 10 time=0",
                   "The threads waited 90.0% of the time, mostly for a condition in “pool”.", 210);
  assert_overview (holder,
                   "The threads waited 92.6% of the time, mostly for a lock in “commit”. Woken by "
                   "“writer”, which had spent 89.5% of that time asleep in “flush_log”.",
                   0);
}

static void
test_a_wait_without_a_stack_is_not_truncated (void)
{
  g_autoptr (EmberProfile) profile =
      profile_from_text ("[already-waiting] 50 state=blocked thread=app/b\n"
                         "main 40 state=blocked\n[truncated];f 10 time=50 state=blocked");
  g_autoptr (EmberCallTree) tree = tree_of (profile, "wait", 0, G_MAXINT64);
  g_autoptr (EmberQuality) quality = ember_quality_new (tree);
  g_autofree char *line = ember_quality_to_string (quality);

  g_assert_cmpstr (line, ==,
                   "50.0% without a stack · 80.0% of stacks complete · 100.0% of frames named · no "
                   "samples lost");
  g_assert_cmpuint (quality->truncated.weight, ==, 10);
  g_assert_cmpuint (quality->n_flaws, ==, 2);
  g_assert_cmpint (quality->flaws[0].kind, ==, EMBER_FLAW_NO_STACK);
}

#define NAP "main 1000000 time=0\nmain;nap" SLEEP " %u000000 time=1000000 state=blocked"

static EmberChange
compare_naps (guint before_ms, guint after_ms, gint64 from_ns)
{
  g_autofree char *before_text = g_strdup_printf (NAP, before_ms);
  g_autofree char *after_text = g_strdup_printf (NAP, after_ms);
  g_autoptr (EmberProfile) before = profile_from_text (before_text);
  g_autoptr (EmberProfile) after = profile_from_text (after_text);
  g_autoptr (EmberComparer) comparer = ember_comparer_new (before, after, "wall", NULL);
  g_autoptr (EmberQuery) all = ember_query_new ();
  g_autoptr (EmberQuery) range = ember_query_with_range (all, from_ns, G_MAXINT64);
  g_autoptr (EmberQuery) query = ember_comparer_join_query (comparer, EMBER_AFTER, range);
  g_autoptr (EmberComparison) comparison = ember_comparer_compare (comparer, query, NULL);

  g_assert_cmpuint (comparison->functions[0].function, ==,
                    profile_function (comparison->both->profile, "nap"));
  return comparison->functions[0].self;
}

static void
test_one_long_wait_can_change_significantly (void)
{
  EmberChange clipped = compare_naps (1000, 2000, 501000000);

  g_assert_true (compare_naps (1000, 1300, 0).significant);
  g_assert_false (compare_naps (1000, 1010, 0).significant);
  g_assert_cmpuint (clipped.before, ==, 500000000);
  g_assert_cmpuint (clipped.after, ==, 1500000000);
  g_assert_true (clipped.significant);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/waits/range", test_a_range_clips_waits);
  g_test_add_func ("/waits/kinds", test_stacks_tell_kinds_and_functions);
  g_test_add_func ("/waits/kinds-by-waker", test_the_waker_tells_joins_and_local_packets);
  g_test_add_func ("/waits/self", test_self_goes_to_the_function_that_waited);
  g_test_add_func ("/waits/wakers", test_wakers_say_what_the_waker_did);
  g_test_add_func ("/waits/queue", test_a_queue_leads_to_its_head);
  g_test_add_func ("/waits/holders", test_runnable_time_names_who_held_the_cpu);
  g_test_add_func ("/waits/overview", test_idle_threads_do_not_drown_the_overview);
  g_test_add_func ("/waits/quality", test_a_wait_without_a_stack_is_not_truncated);
  g_test_add_func ("/waits/compare", test_one_long_wait_can_change_significantly);
  return g_test_run ();
}
