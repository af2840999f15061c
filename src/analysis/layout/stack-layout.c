#include "analysis/layout/stack-layout.h"

#include "analysis/layout/activity.h"

typedef struct {
  EmberStackLayout *layout;
  const EmberThreadCalls *calls;
  gint64 from_ns;
  gint64 to_ns;
  gsize *boxed_until; /* by row: the sample after its last box */
} Builder;

gint64
ember_stack_layout_get_pause (gint64 from_ns, gint64 to_ns, guint n_columns)
{
  return MAX (1, MIN ((to_ns - from_ns) / n_columns, G_MAXINT64 / EMBER_STACK_LEAST_PAUSE) *
                     EMBER_STACK_LEAST_PAUSE);
}

static double
get_x (const Builder *self, gint64 time_ns)
{
  return (double) (CLAMP (time_ns, self->from_ns, self->to_ns) - self->from_ns) *
         self->layout->n_columns / (double) (self->to_ns - self->from_ns);
}

static void
add_boxes (const Builder *self, gsize sample)
{
  EmberStackLayout *layout = self->layout;
  gint64 pause_ns = ember_stack_layout_get_pause (self->from_ns, self->to_ns, layout->n_columns);
  guint32 height = ember_thread_calls_get_height (self->calls, sample);
  guint first = layout->boxes->len;

  for (guint32 row = 0; row < height; row++) {
    if (sample < self->boxed_until[row])
      continue;

    EmberCall call = ember_thread_calls_measure (self->calls, sample, row, pause_ns);
    double left = get_x (self, call.start_ns);
    double right = get_x (self, call.end_ns);
    if (right - left < EMBER_STACK_LEAST_BOX)
      break;

    EmberStackBox box = { call, (guint) (left + 0.5), (guint) (right + 0.5) };
    g_array_append_val (layout->boxes, box);
    self->boxed_until[row] = call.end;
    for (guint column = box.left; column < box.right; column++)
      layout->n_boxed[column] = row + 1;
  }

  /* One walk up the stack serves them all: one for each would take the square of its depth. */
  EmberNodeId node = self->calls->samples[sample].node;
  for (guint i = layout->boxes->len; i-- > first;) {
    EmberCall *call = &g_array_index (layout->boxes, EmberStackBox, i).call;

    for (; height > call->row + 1; height--)
      node = self->calls->tree->nodes[node].parent;
    call->node = node;
  }
}

static gint64
get_overlap (const EmberTimedSample *sample, gint64 from_ns, gint64 to_ns)
{
  return MAX (0, MIN (sample->end_ns, to_ns) - MAX (sample->start_ns, from_ns));
}

/* Of the time before @time_ns, where @sample is the first to end after it. */
static gint64
get_covered (const EmberThreadCalls *calls, gsize sample, gint64 time_ns)
{
  return calls->samples[sample].covered_before_ns +
         (sample < calls->n_samples ? get_overlap (&calls->samples[sample], 0, time_ns) : 0);
}

static void
add_column (const Builder *self, guint column)
{
  const EmberThreadCalls *calls = self->calls;
  guint n_columns = self->layout->n_columns;
  gint64 from_ns = ember_bin_get_edge (self->from_ns, self->to_ns, column, n_columns);
  gint64 to_ns = ember_bin_get_edge (self->from_ns, self->to_ns, column + 1, n_columns);
  gsize first = ember_thread_calls_find (calls, from_ns);
  gsize last = ember_thread_calls_find (calls, to_ns);
  gint64 covered_ns = get_covered (calls, last, to_ns) - get_covered (calls, first, from_ns);
  gsize n = last - first + (last < calls->n_samples && calls->samples[last].start_ns < to_ns);

  /* A box of several columns has the first or the last sample of one of them. */
  if (n > 0)
    add_boxes (self, first);
  if (n > 1)
    add_boxes (self, first + n - 1);
  if (covered_ns == 0)
    return;

  self->layout->covered[column] = (float) covered_ns / (float) (to_ns - from_ns);
  for (guint i = 0; i < MIN (n, EMBER_STACK_MOST_GRAINS); i++) {
    /* The pick is uneven within each part, or it could keep step with a loop of the program. */
    guint32 scatter = ((column * EMBER_STACK_MOST_GRAINS + i) * 2654435761U) >> 16;
    gboolean picks = n > EMBER_STACK_MOST_GRAINS;
    const EmberTimedSample *sample =
        &calls->samples[first +
                        (picks ? (i * n + scatter * n / 65536) / EMBER_STACK_MOST_GRAINS : i)];
    EmberStackGrain grain = {
      column,
      sample->node,
      sample->wait,
      picks ? 1.0F / EMBER_STACK_MOST_GRAINS
            : (float) get_overlap (sample, from_ns, to_ns) / (float) covered_ns,
    };

    g_array_append_val (self->layout->grains, grain);
  }
}

EmberStackLayout *
ember_stack_layout_new (const EmberThreadCalls *calls, gint64 from_ns, gint64 to_ns,
                        guint n_columns)
{
  EmberStackLayout *layout = g_new (EmberStackLayout, 1);
  g_autofree gsize *boxed_until = g_new0 (gsize, calls->n_rows);
  Builder builder = { layout, calls, from_ns, to_ns, boxed_until };

  *layout = (EmberStackLayout){
    .n_columns = n_columns,
    .boxes = g_array_new (FALSE, FALSE, sizeof (EmberStackBox)),
    .grains = g_array_new (FALSE, FALSE, sizeof (EmberStackGrain)),
    .covered = g_new0 (float, n_columns),
    .n_boxed = g_new0 (guint32, n_columns),
  };
  for (guint column = 0; column < n_columns; column++)
    add_column (&builder, column);
  return layout;
}

void
ember_stack_layout_free (EmberStackLayout *layout)
{
  g_array_unref (layout->boxes);
  g_array_unref (layout->grains);
  g_free (layout->covered);
  g_free (layout->n_boxed);
  g_free (layout);
}
