#include "analysis/waits/holdups.h"

#include <math.h>
#include <stdlib.h>

#include "analysis/rows.h"
#include "analysis/waits/overlap.h"
#include "profile/pair-index.h"

/* A thread works if it runs for one part in so many of what the busiest does. */
#define WORKER_PARTS 10

typedef enum {
  RANK_BACKGROUND, /* for the world outside, in a thread that does little */
  RANK_IDLE,       /* for another of the program's threads, or for what never came */
  RANK_ALWAYS,
  N_SHARED_RANKS = RANK_ALWAYS,
} Rank;

/* A time when the program stood still. */
typedef struct {
  gint64 start_ns;
  gint64 end_ns;
  Rank rank;                        /* of the waits that share it */
  guint64 n_waits;                  /* of those */
  double before_ns[N_SHARED_RANKS]; /* what a wait has counted for since the recording began */
} Lull;

typedef struct {
  const EmberWaitKinds *kinds;
  guint64 *running_ns; /* by thread */
  guint64 most_running_ns;
  GArray *lulls;
} Survey;

static Rank
rank_wait (const Survey *survey, gsize row)
{
  const EmberSeries *waits = survey->kinds->waits;
  EmberWaitKind kind = ember_wait_kinds_get (survey->kinds, row);
  EmberWake wake = ember_wait_kinds_get_wake (survey->kinds, row);
  gboolean works = survey->running_ns[waits->thread[row]] >= survey->most_running_ns / WORKER_PARTS;

  if (kind == EMBER_WAIT_KIND_RUNNABLE || kind == EMBER_WAIT_KIND_DISK ||
      (kind == EMBER_WAIT_KIND_LOCK && !ember_wait_kinds_is_guess (survey->kinds, row)))
    return RANK_ALWAYS;
  /* A timeout does not tell a condition apart: pools wait for work with one too. */
  if (kind == EMBER_WAIT_KIND_CONDITION || kind == EMBER_WAIT_KIND_LOCK ||
      kind == EMBER_WAIT_KIND_JOIN || kind == EMBER_WAIT_KIND_CHILD || wake == EMBER_WAKE_THREAD ||
      (wake == EMBER_WAKE_NOT_YET && !works))
    return RANK_IDLE;
  return works ? RANK_ALWAYS : RANK_BACKGROUND;
}

static void
widen (EmberStretch *life, gint64 start_ns, guint64 duration_ns)
{
  gint64 end_ns = start_ns + (gint64) MIN (duration_ns, EMBER_MAX_TIME_NS);

  *life = life->n_waits == 0
              ? (EmberStretch){ start_ns, end_ns, 1 }
              : (EmberStretch){ MIN (life->start_ns, start_ns), MAX (life->end_ns, end_ns), 1 };
}

static int
compare_starts (const void *a, const void *b)
{
  return EMBER_COMPARE (((const EmberStretch *) a)->start_ns, ((const EmberStretch *) b)->start_ns);
}

/* Sums the running times too. Returns how many threads there were when, as far as rows tell. */
static GArray *
find_lives (Survey *survey)
{
  const EmberProfile *profile = survey->kinds->profile;
  const EmberSeries *waits = survey->kinds->waits;
  const EmberSlices *slices = &profile->slices;
  EmberMetricId cpu = ember_profile_find_metric (profile, EMBER_METRIC_CPU);
  g_autofree EmberStretch *lives = g_new0 (EmberStretch, (gsize) profile->n_threads + 1);

  for (gsize row = 0; row < waits->len; row++)
    widen (&lives[waits->thread[row]], waits->time_ns[row], waits->weights[0][row]);
  for (gsize row = 0; row < slices->len; row++) {
    widen (&lives[slices->thread[row]], slices->start_ns[row], (guint64) slices->duration_ns[row]);
    survey->running_ns[slices->thread[row]] += (guint64) slices->duration_ns[row];
  }
  if (slices->len == 0 && cpu != EMBER_NONE) {
    const EmberSeries *samples = &profile->series[profile->metrics[cpu].series];
    const guint64 *weights = samples->weights[profile->metrics[cpu].column];

    for (gsize row = 0; row < samples->len; row++) {
      widen (&lives[samples->thread[row]], samples->time_ns[row], weights[row]);
      survey->running_ns[samples->thread[row]] += weights[row];
    }
  }
  qsort (lives, profile->n_threads, sizeof *lives, compare_starts);
  return ember_stretches_flatten (lives, profile->n_threads);
}

static GArray *
find_stretches (const Survey *survey, Rank rank)
{
  const EmberSeries *waits = survey->kinds->waits;
  g_autoptr (GArray) spans = g_array_new (FALSE, FALSE, sizeof (EmberStretch));

  for (gsize row = 0; row < waits->len; row++) {
    EmberStretch span = { waits->time_ns[row],
                          waits->time_ns[row] + (gint64) waits->weights[0][row], 1 };
    if (rank_wait (survey, row) == rank)
      g_array_append_val (spans, span);
  }
  return ember_stretches_flatten ((gpointer) spans->data, spans->len);
}

typedef struct {
  const GArray *stretches;
  guint place;
} Cursor;

/* The count at @now_ns, which never goes back. Lowers @until_ns to when that changes. */
static guint64
count_at (Cursor *cursor, gint64 now_ns, gint64 *until_ns)
{
  for (; cursor->place < cursor->stretches->len; cursor->place++) {
    const EmberStretch *stretch = &g_array_index (cursor->stretches, EmberStretch, cursor->place);

    if (stretch->end_ns > now_ns) {
      *until_ns = MIN (*until_ns, stretch->start_ns > now_ns ? stretch->start_ns : stretch->end_ns);
      return stretch->start_ns > now_ns ? 0 : stretch->n_waits;
    }
  }
  return 0;
}

static void
find_lulls (Survey *survey, const GArray *lives)
{
  g_autoptr (GArray) background = find_stretches (survey, RANK_BACKGROUND);
  g_autoptr (GArray) idle = find_stretches (survey, RANK_IDLE);
  Cursor cursors[] = { { lives, 0 }, { background, 0 }, { idle, 0 } };

  for (Lull lull = { 0 }; lull.start_ns < G_MAXINT64; lull.start_ns = lull.end_ns) {
    lull.end_ns = G_MAXINT64;

    guint64 n_alive = count_at (&cursors[0], lull.start_ns, &lull.end_ns);
    guint64 n_background = count_at (&cursors[1], lull.start_ns, &lull.end_ns);
    guint64 n_idle = count_at (&cursors[2], lull.start_ns, &lull.end_ns);
    if (n_alive == 0 || n_alive > n_background + n_idle)
      continue;
    lull.rank = n_background > 0 ? RANK_BACKGROUND : RANK_IDLE;
    lull.n_waits = n_background > 0 ? n_background : n_idle;
    g_array_append_val (survey->lulls, lull);
    lull.before_ns[lull.rank] += (double) (lull.end_ns - lull.start_ns) / (double) lull.n_waits;
  }
}

/* What a wait of @rank would count for, had it lasted from the start until @time_ns. */
static double
count_until (const GArray *lulls, Rank rank, gint64 time_ns)
{
  guint low = 0;

  for (guint high = lulls->len; low < high;) {
    guint middle = low + (high - low) / 2;
    if (g_array_index (lulls, Lull, middle).start_ns <= time_ns)
      low = middle + 1;
    else
      high = middle;
  }
  if (low == 0)
    return 0;

  const Lull *lull = &g_array_index (lulls, Lull, low - 1);
  gint64 within_ns = lull->rank == rank ? MIN (time_ns, lull->end_ns) - lull->start_ns : 0;
  return lull->before_ns[rank] + (double) within_ns / (double) lull->n_waits;
}

static guint64
count_wait (const Survey *survey, gsize row)
{
  gint64 start_ns = survey->kinds->waits->time_ns[row];
  guint64 duration_ns = survey->kinds->waits->weights[0][row];
  Rank rank = rank_wait (survey, row);

  if (rank == RANK_ALWAYS)
    return duration_ns;

  double time_ns = count_until (survey->lulls, rank, start_ns + (gint64) duration_ns) -
                   count_until (survey->lulls, rank, start_ns);
  return MIN ((guint64) round (MAX (time_ns, 0)), duration_ns);
}

/* Whatever holds a lock up lasts about as long as the wait for it, which leads there. */
static guint64
get_score (EmberWaitKind kind, guint64 time_ns)
{
  return kind == EMBER_WAIT_KIND_LOCK ? time_ns + time_ns / 2 : time_ns;
}

static void
count_waits (const Survey *survey, EmberHoldups *holdups)
{
  const EmberWaitKinds *kinds = survey->kinds;
  g_autoptr (GArray) sums = g_array_new (FALSE, TRUE, sizeof (guint64));
  g_auto (EmberPairIndex) index = { 0 };
  struct {
    guint64 time_ns;
    EmberFunctionId function;
    guint64 function_ns;
  } by_kind[EMBER_N_WAIT_KINDS] = { 0 };

  for (gsize row = 0; row < kinds->waits->len; row++) {
    guint64 time_ns = count_wait (survey, row);
    EmberWaitKind kind = ember_wait_kinds_get (kinds, row);
    EmberFunctionId function = ember_wait_kinds_get_function (kinds, kinds->waits->stack[row]);
    guint32 place = ember_pair_index_intern (&index, function, kind, sums->len);

    if (place == sums->len)
      g_array_set_size (sums, place + 1);
    holdups->waiting_ns += time_ns;
    holdups->left_out_ns += kinds->waits->weights[0][row] - time_ns;
    by_kind[kind].time_ns += time_ns;

    guint64 sum_ns = g_array_index (sums, guint64, place) += time_ns;
    if (sum_ns > by_kind[kind].function_ns) {
      by_kind[kind].function = function;
      by_kind[kind].function_ns = sum_ns;
    }
  }

  for (EmberWaitKind kind = 0; kind < EMBER_N_WAIT_KINDS; kind++)
    if (get_score (kind, by_kind[kind].time_ns) >
        get_score (holdups->kind, by_kind[holdups->kind].time_ns))
      holdups->kind = kind;
  holdups->largest_ns = by_kind[holdups->kind].time_ns;
  /* Where a thread happened to lose its CPU says nothing of why. */
  if (holdups->kind != EMBER_WAIT_KIND_RUNNABLE &&
      by_kind[holdups->kind].function_ns > holdups->largest_ns / 2) {
    holdups->function = by_kind[holdups->kind].function;
    holdups->largest_ns = by_kind[holdups->kind].function_ns;
  }
}

EmberHoldups
ember_find_holdups (const EmberWaitKinds *kinds)
{
  g_autofree guint64 *running_ns = g_new0 (guint64, (gsize) kinds->profile->n_threads + 1);
  g_autoptr (GArray) lulls = g_array_new (FALSE, FALSE, sizeof (Lull));
  Survey survey = { kinds, running_ns, 0, lulls };
  g_autoptr (GArray) lives = find_lives (&survey);
  EmberHoldups holdups = { .function = EMBER_NONE };

  for (EmberThreadId id = 0; id < kinds->profile->n_threads; id++) {
    holdups.running_ns += running_ns[id];
    survey.most_running_ns = MAX (survey.most_running_ns, running_ns[id]);
  }
  find_lulls (&survey, lives);
  count_waits (&survey, &holdups);
  return holdups;
}
