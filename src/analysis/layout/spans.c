#include "analysis/layout/spans.h"

#define MOST_MARKS_COMPARED 64
#define MOST_PASSED_OVER 10000
#define NO_SPAN ((EmberSpan){ .sort = EMBER_SPAN_NONE })

/* The spans of one lane, in order of time. */
typedef struct {
  const EmberProfile *profile;
  const EmberMarkRow *marks; /* or else these: */
  const EmberCovers *covers;
  gsize cover;
  guint32 len;
} Line;

static Line
get_line (const EmberLane *lane, const EmberActivity *activity)
{
  Line line = { .profile = activity->profile,
                .marks = ember_lane_get_marks (lane, activity),
                .covers = activity->cpus };
  EmberThreadId thread = ember_lane_get_thread (lane, activity);

  if (line.marks != NULL) {
    line.len = line.marks->marks->len;
  } else if (lane->kind == EMBER_LANE_CPU ? !activity->estimated
                                          : thread != EMBER_NONE && activity->waits != NULL) {
    line.covers = thread != EMBER_NONE ? activity->waits : activity->cpus;
    line.cover = thread != EMBER_NONE ? thread : lane->id;
    line.len = line.covers->covers[line.cover].len;
  }
  return line;
}

static EmberSpan
get_span (const Line *line, guint32 place)
{
  if (line->marks != NULL) {
    const EmberMarks *marks = &line->profile->marks;
    guint32 row = g_array_index (line->marks->marks, guint32, place);

    return (EmberSpan){ EMBER_SPAN_MARK, row, marks->time_ns[row],
                        marks->time_ns[row] + marks->duration_ns[row] };
  }

  const EmberCovers *covers = line->covers;
  guint32 row = covers->covers[line->cover].rows[place];
  return (EmberSpan){ covers->sort == EMBER_COVER_WAITS ? EMBER_SPAN_WAIT : EMBER_SPAN_SLICE, row,
                      covers->start_ns[row], covers->start_ns[row] + covers->duration_ns[row] };
}

/* How many start by @time_ns. */
static guint32
count_by (const Line *line, gint64 time_ns)
{
  if (line->marks == NULL)
    return line->len > 0 ? ember_covers_count_by (line->covers, line->cover, time_ns) : 0;

  guint32 n = ember_mark_row_find (line->marks, &line->profile->marks, time_ns);
  while (n < line->len && get_span (line, n).start_ns <= time_ns)
    n++;
  return n;
}

static EmberSpan
find_mark (const Line *line, gint64 from_ns, gint64 to_ns)
{
  guint32 first = ember_mark_row_find (line->marks, &line->profile->marks, from_ns);
  EmberSpan best = NO_SPAN;

  for (guint32 place = first; place < MIN (line->len, first + MOST_MARKS_COMPARED); place++) {
    EmberSpan span = get_span (line, place);

    if (span.start_ns >= to_ns)
      break;
    if (place == first || span.end_ns - span.start_ns > best.end_ns - best.start_ns)
      best = span;
  }
  return best;
}

EmberSpan
ember_lane_find_span (const EmberLane *lane, const EmberActivity *activity, gint64 from_ns,
                      gint64 to_ns)
{
  Line line = get_line (lane, activity);

  if (line.marks != NULL)
    return find_mark (&line, from_ns, to_ns);

  guint32 n = count_by (&line, from_ns + (to_ns - from_ns) / 2);
  if (n == 0)
    return NO_SPAN;

  EmberSpan span = get_span (&line, n - 1);
  gint64 inside_ns = MIN (span.end_ns, to_ns) - MAX (span.start_ns, from_ns);
  return inside_ns > (to_ns - from_ns) / 2 ? span : NO_SPAN;
}

EmberSpan
ember_lane_step (const EmberLane *lane, const EmberActivity *activity, gint64 time_ns,
                 gboolean back, gint64 least_ns)
{
  Line line = get_line (lane, activity);
  guint32 place = back ? count_by (&line, time_ns - 1) - 1 : count_by (&line, time_ns);

  for (guint i = 0; place < line.len; i++, place = back ? place - 1 : place + 1) {
    EmberSpan span = get_span (&line, place);

    if (line.marks != NULL || span.end_ns - span.start_ns >= least_ns || i == MOST_PASSED_OVER)
      return span;
  }
  return NO_SPAN;
}

EmberThreadId
ember_span_get_waker (const EmberSpan *span, const EmberProfile *profile)
{
  if (span->sort != EMBER_SPAN_WAIT)
    return EMBER_NONE;

  const EmberSeries *waits = &profile->series[profile->waits];
  return waits->state[span->row] == EMBER_WAIT_BLOCKED &&
                 waits->wake[span->row] == EMBER_WAKE_THREAD
             ? waits->waker[span->row]
             : EMBER_NONE;
}

EmberQuery *
ember_span_follow (const EmberSpan *span, const EmberProfile *profile, const EmberQuery *query)
{
  if (span->end_ns <= span->start_ns)
    return ember_query_with_metric (query, query->metric);

  g_autoptr (EmberQuery) then = ember_query_with_range (query, span->start_ns, span->end_ns);
  if (span->sort != EMBER_SPAN_WAIT)
    return g_steal_pointer (&then);

  EmberThreadId waker = ember_span_get_waker (span, profile);
  EmberThreadId thread =
      waker != EMBER_NONE ? waker : profile->series[profile->waits].thread[span->row];
  EmberMetricId metric = ember_profile_find_metric (profile, EMBER_METRIC_WALL);
  g_autoptr (EmberQuery) any_cpu = ember_query_with_cpus (then, NULL, 0);
  g_autoptr (EmberQuery) any_process = ember_query_with_processes (any_cpu, NULL, 0);
  g_autoptr (EmberQuery) alone = ember_query_with_threads (any_process, &thread, 1);

  if (metric == EMBER_NONE)
    metric = ember_profile_find_metric (profile, EMBER_METRIC_WAIT);
  return ember_query_with_metric (alone, metric != EMBER_NONE ? metric : query->metric);
}
