#include "analysis/layout/groups.h"

#include <stdlib.h>
#include <string.h>

#define MANY_PROCESSES 4
#define SHARED_COLOR (EMBER_N_COLORS - 1)

static int
compare_costs (const void *a, const void *b, void *data)
{
  const gint64 *cost = data;
  guint32 id_a = *(const guint32 *) a;
  guint32 id_b = *(const guint32 *) b;

  if (cost[id_a] != cost[id_b])
    return cost[id_a] > cost[id_b] ? -1 : 1;
  return (id_a > id_b) - (id_a < id_b);
}

static void
add_cost (gint64 *sum, gint64 cost)
{
  *sum += MIN (cost, G_MAXINT64 - *sum);
}

/* The ids below @n, costliest first. */
static guint32 *
rank (gint64 *cost, guint32 n)
{
  guint32 *ids = g_new0 (guint32, n + 1);

  for (guint32 i = 0; i < n; i++)
    ids[i] = i;
  qsort_r (ids, n, sizeof *ids, compare_costs, cost);
  return ids;
}

/* For each process, the first that has its name. */
static EmberProcessId *
find_namesakes (const EmberProfile *profile)
{
  g_autoptr (GHashTable) seen = g_hash_table_new (g_str_hash, g_str_equal);
  EmberProcessId *first = g_new0 (EmberProcessId, profile->n_processes + 1);

  for (EmberProcessId i = 0; i < profile->n_processes; i++) {
    const char *name = profile->processes[i].name;
    const EmberProcessId *known = g_hash_table_lookup (seen, name);

    first[i] = known != NULL ? *known : i;
    if (known == NULL)
      g_hash_table_insert (seen, (gpointer) name, &first[i]);
  }
  return first;
}

static void
assign_colors (EmberGroups *self, const EmberProfile *profile, const EmberThreadRecord *records,
               const EmberProcessId *namesake, const EmberGroups *earlier)
{
  g_autofree gint64 *cost = g_new0 (gint64, profile->n_processes + 1);
  gboolean taken[EMBER_N_COLORS] = { FALSE };
  guint8 *color = self->process_color = g_malloc (profile->n_processes + 1);

  memset (color, SHARED_COLOR, profile->n_processes);
  for (EmberThreadId i = 0; i < profile->n_threads; i++)
    add_cost (&cost[namesake[profile->threads[i].process]], records[i].busy_ns);

  g_autofree guint32 *names = rank (cost, profile->n_processes);
  guint32 n = 0;
  while (n < MIN (SHARED_COLOR, profile->n_processes) && cost[names[n]] > 0)
    n++;

  for (guint32 i = 0; i < n && earlier != NULL; i++) {
    if (names[i] < earlier->n_processes && !taken[earlier->process_color[names[i]]]) {
      color[names[i]] = earlier->process_color[names[i]];
      taken[color[names[i]]] = TRUE;
    }
  }
  guint8 next = 0;
  for (guint32 i = 0; i < n; i++) {
    while (next < SHARED_COLOR && taken[next])
      next++;
    if (color[names[i]] == SHARED_COLOR)
      color[names[i]] = next++;
  }
  for (EmberProcessId i = 0; i < profile->n_processes; i++)
    color[i] = color[namesake[i]];
}

static void
form_groups (EmberGroups *self, const EmberProfile *profile, const EmberProcessId *namesake)
{
  guint32 n = profile->n_processes;
  g_autofree guint32 *n_namesakes = g_new0 (guint32, n + 1);
  g_autofree EmberProcessId *leader = g_new0 (EmberProcessId, n + 1);
  /* By leader. */
  g_autofree guint32 *n_threads = g_new0 (guint32, n + 1);
  g_autofree guint32 *place = g_new0 (guint32, n + 1);
  g_autofree gint64 *cost = g_new0 (gint64, n + 1);

  for (EmberProcessId i = 0; i < n; i++)
    n_namesakes[namesake[i]]++;
  for (EmberProcessId i = 0; i < n; i++)
    leader[i] = n_namesakes[namesake[i]] >= MANY_PROCESSES ? namesake[i] : i;
  for (EmberThreadId i = 0; i < profile->n_threads; i++) {
    add_cost (&cost[leader[profile->threads[i].process]], self->thread_cost[i]);
    n_threads[leader[profile->threads[i].process]]++;
  }

  g_autofree guint32 *leaders = rank (cost, n);
  self->groups = g_new0 (EmberGroup, n + 1);
  self->threads = g_new0 (EmberThreadId, profile->n_threads + 1);
  for (guint32 i = 0, first = 0; i < n; i++) {
    EmberProcessId process = leaders[i];

    if (n_threads[process] == 0)
      continue;
    place[process] = self->n_groups;
    self->groups[self->n_groups++] = (EmberGroup){
      .process = process,
      .n_processes = n_namesakes[process] >= MANY_PROCESSES ? n_namesakes[process] : 1,
      .threads = self->threads + first,
      .cost = cost[process],
    };
    first += n_threads[process];
  }

  g_autofree guint32 *threads = rank (self->thread_cost, profile->n_threads);
  self->thread_group = g_new0 (guint32, profile->n_threads + 1);
  for (guint32 i = 0; i < profile->n_threads; i++) {
    guint32 index = place[leader[profile->threads[threads[i]].process]];
    EmberGroup *group = &self->groups[index];

    self->thread_group[threads[i]] = index;
    self->threads[group->threads - self->threads + group->n_threads++] = threads[i];
  }
}

EmberGroups *
ember_groups_new (const EmberProfile *profile, const EmberThreadRecord *records,
                  gint64 *thread_cost, const EmberGroups *earlier)
{
  EmberGroups *self = g_new0 (EmberGroups, 1);
  g_autofree EmberProcessId *namesake = find_namesakes (profile);

  self->n_processes = profile->n_processes;
  self->thread_cost = thread_cost;
  for (EmberThreadId i = 0; i < profile->n_threads; i++)
    self->most_thread_cost = MAX (self->most_thread_cost, thread_cost[i]);
  assign_colors (self, profile, records, namesake, earlier);
  form_groups (self, profile, namesake);
  return self;
}

void
ember_groups_free (EmberGroups *groups)
{
  g_free (groups->groups);
  g_free (groups->thread_cost);
  g_free (groups->thread_group);
  g_free (groups->process_color);
  g_free (groups->threads);
  g_free (groups);
}
