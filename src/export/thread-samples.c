#include "export/thread-samples.h"

#include "analysis/samples.h"

/* The walk gives a thread's samples in order, and then its waits in order. */
static void
interleave (const EmberThreadSamples *thread)
{
  EmberThreadSample *all = thread->samples;
  gsize n_first = 0;

  while (n_first < thread->len && all[n_first].series == all[0].series)
    n_first++;
  if (n_first == thread->len)
    return;

  g_autofree EmberThreadSample *first = g_memdup2 (all, n_first * sizeof *all);
  for (gsize a = 0, b = n_first, to = 0; a < n_first; to++)
    all[to] = b < thread->len && all[b].time_ns < first[a].time_ns ? all[b++] : first[a++];
}

static gsize
count_by_thread (const EmberProfile *profile, const EmberQuery *query, gsize *counts)
{
  g_auto (EmberSampleWalk) walk;
  gsize total = 0;

  for (ember_sample_walk_init (&walk, profile, query); ember_sample_walk_next (&walk);
       total += walk.len)
    for (guint i = 0; i < walk.len; i++)
      counts[walk.series->thread[walk.rows[i]]]++;
  return total;
}

EmberThreadSamples *
ember_list_thread_samples (const EmberProfile *profile, const EmberQuery *query)
{
  g_autofree gsize *counts = g_new0 (gsize, profile->n_threads);
  gsize total = count_by_thread (profile, query, counts);
  EmberThreadSamples *threads =
      g_malloc0 ((profile->n_threads + 1) * sizeof *threads + total * sizeof (EmberThreadSample));
  EmberThreadSample *room = (gpointer) (threads + profile->n_threads);
  g_auto (EmberSampleWalk) walk;

  for (EmberThreadId id = 0; id < profile->n_threads; room += counts[id++])
    threads[id].samples = room;
  ember_sample_walk_init (&walk, profile, query);
  while (ember_sample_walk_next (&walk)) {
    for (guint i = 0; i < walk.len; i++) {
      EmberThreadSamples *thread = &threads[walk.series->thread[walk.rows[i]]];

      thread->samples[thread->len++] =
          (EmberThreadSample){ ember_sample_walk_get_time (&walk, i), walk.weights[i],
                               (guint32) walk.rows[i], walk.series_id };
      thread->weight += walk.weights[i];
    }
  }
  for (EmberThreadId id = 0; id < profile->n_threads; id++)
    interleave (&threads[id]);
  return threads;
}
