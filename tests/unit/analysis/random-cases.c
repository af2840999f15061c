#include "random-cases.h"

#include "support/profile-text.h"

#define N_SEEDS 60

static guint32
pick (GRand *rand, guint32 n)
{
  return (guint32) g_rand_int_range (rand, 0, (gint32) n);
}

/* Few functions, so that there is recursion of every kind. Some have more than a batch of rows. */
EmberProfile *
random_profile (GRand *rand)
{
  g_autoptr (GString) text = g_string_new (NULL);

  for (guint32 n = 1 + pick (rand, pick (rand, 8) == 0 ? 3000 : 150); n > 0; n--) {
    g_string_append (text, pick (rand, 10) == 0 ? "[truncated];" : "");
    for (guint32 depth = 1 + pick (rand, 7); depth > 0; depth--) {
      guint32 module = pick (rand, 2);
      guint32 function = pick (rand, 3);
      g_string_append_printf (text, "%s`f%u:%u", module == 0 ? "app" : "libm.so", function,
                              1 + pick (rand, 2));
      if (pick (rand, 4) == 0)
        g_string_append_printf (text, ">f%u:3", pick (rand, 3));
      g_string_append_c (text, depth > 1 ? ';' : ' ');
    }
    g_string_append_printf (text, "%" G_GUINT64_FORMAT, (guint64) pick (rand, 1000) << 30);
    g_string_append_printf (text, " time=%u", pick (rand, END_NS));
    g_string_append_printf (text, " cpu=%u", 5 * pick (rand, 3));
    g_string_append_printf (text, " thread=p%u", pick (rand, 3));
    g_string_append_printf (text, "/t%u\n", pick (rand, 2));
  }
  return profile_from_text (text->str);
}

static void
replace (EmberQuery **query, EmberQuery *changed)
{
  ember_query_unref (*query);
  *query = changed;
}

static EmberTransform
random_transform (GRand *rand, const EmberProfile *profile)
{
  EmberTransformKind kind = pick (rand, EMBER_TRANSFORM_OWN_CODE + 1);
  EmberTransform transform = ember_transform_for_function (
      kind, &profile->names->functions[pick (rand, profile->names->n_functions)]);

  if (transform.function != NULL && pick (rand, 3) == 0)
    transform.module = NULL;
  return transform;
}

static EmberQuery *
random_query (GRand *rand, const EmberProfile *profile)
{
  EmberQuery *query = ember_query_new ();
  guint32 process = pick (rand, profile->n_processes);
  guint32 threads[4];
  guint32 from_ns = pick (rand, END_NS / 2);

  for (gsize i = 0; i < G_N_ELEMENTS (threads); i++)
    threads[i] = pick (rand, profile->n_threads);
  if (g_rand_boolean (rand))
    replace (&query, ember_query_with_range (query, from_ns, from_ns + pick (rand, END_NS)));
  replace (&query, ember_query_with_processes (query, &process, pick (rand, 4) == 0));
  replace (&query, ember_query_with_threads (query, threads, pick (rand, 3) == 0 ? 4 : 0));
  replace (&query, ember_query_with_cpus (query, (guint32[]){ 10, 0 }, pick (rand, 3)));
  replace (&query, ember_query_with_grouping (query, pick (rand, 3)));
  replace (&query, ember_query_with_inverted (query, g_rand_boolean (rand)));
  for (guint32 n = pick (rand, 5); n > 0; n--) {
    EmberTransform transform = random_transform (rand, profile);
    replace (&query, ember_query_with_transform (query, &transform));
  }
  return query;
}

static gboolean
admits (const EmberIdSet *set, guint32 id)
{
  for (guint32 i = 0; i < set->len; i++)
    if (set->ids[i] == id)
      return TRUE;
  return set->len == 0;
}

static void
collect_samples (Case *c)
{
  const EmberSeries *series = &c->profile->series[0];
  const EmberQuery *query = c->tree->query;

  for (gsize row = 0; row < series->len; row++) {
    EmberThreadId thread = series->thread[row];
    if (series->time_ns[row] < query->from_ns || series->time_ns[row] >= query->to_ns ||
        !admits (&query->threads, thread) ||
        !admits (&query->processes, c->profile->threads[thread].process) ||
        !admits (&query->cpus, series->cpu[row]))
      continue;

    Sample *sample = &c->samples[c->n_samples++];
    *sample = (Sample){
      .row = row, .weight = series->weights[0][row], .thread = thread, .cpu = series->cpu[row]
    };
    for (EmberStackId id = series->stack[row]; id != EMBER_NONE;
         id = c->profile->stacks[id].parent) {
      guint32 length;
      const EmberLocation *chain =
          ember_names_get_chain (c->profile->names, c->profile->stacks[id].frame, &length);
      while (length > 0)
        sample->frames[sample->n_frames++] = chain[--length];
    }
    if (!transform_naively (sample, c->profile, query))
      c->n_samples--;
  }
}

void
for_all_cases (gconstpointer property)
{
  for (guint32 seed = 0; seed < N_SEEDS; seed++) {
    g_autoptr (GRand) rand = g_rand_new_with_seed (seed);
    g_autoptr (EmberProfile) profile = random_profile (rand);
    g_autoptr (EmberAnalyzer) analyzer = ember_analyzer_new (profile);
    g_autofree Sample *samples = g_new (Sample, profile->series[0].len);

    for (int i = 0; i < 10; i++) {
      g_autoptr (EmberQuery) query = random_query (rand, profile);
      g_autoptr (EmberCallTree) tree = ember_analyzer_build_tree (analyzer, query, NULL);
      Case c = { analyzer, tree, profile, samples, 0 };

      collect_samples (&c);
      ((Property *) property) (&c);
    }
  }
}
