#include "analysis/layout/gaps.h"

#include <stdlib.h>

#include "analysis/layout/bins.h"
#include "analysis/rows.h"

/* Each gap is listed twice: under its CPU, and under this. */
#define ANY_CPU (EMBER_NO_CPU + 1)

typedef struct {
  gint64 time_ns;
  gint64 list;
  guint64 n_lost; /* once they are sorted, of all the ends before */
} End;

/* The gaps that touch a range are those begun before its end, less those over before its start. */
struct _EmberGaps {
  End *firsts; /* by list and then by time; one more follows */
  End *lasts;
  gsize len;
};

typedef struct {
  gsize n_begun;
  gsize n_over;
  gsize end;
} Cursor;

static int
compare_ends (const void *a, const void *b)
{
  const End *end_a = a, *end_b = b;

  return end_a->list != end_b->list ? EMBER_COMPARE (end_a->list, end_b->list)
                                    : EMBER_COMPARE (end_a->time_ns, end_b->time_ns);
}

static End *
list_ends (const EmberProfile *profile, gboolean lasts)
{
  gsize len = (gsize) 2 * profile->n_gaps;
  End *ends = g_new0 (End, len + 1);
  guint64 before = 0;

  for (gsize i = 0; i < len; i++) {
    const EmberGap *gap = &profile->gaps[i / 2];

    ends[i] = (End){ lasts && gap->end_ns > gap->start_ns ? gap->end_ns - 1 : gap->start_ns,
                     i % 2 == 0 ? gap->cpu : ANY_CPU, gap->n_lost };
  }
  qsort (ends, len, sizeof *ends, compare_ends);
  for (gsize i = 0; i <= len; i++) {
    guint64 own = ends[i].n_lost;

    ends[i].n_lost = before;
    before += own;
  }
  return ends;
}

EmberGaps *
ember_gaps_new (const EmberProfile *profile)
{
  EmberGaps gaps = { list_ends (profile, FALSE), list_ends (profile, TRUE),
                     (gsize) 2 * profile->n_gaps };

  return g_memdup2 (&gaps, sizeof gaps);
}

void
ember_gaps_free (EmberGaps *gaps)
{
  g_free (gaps->firsts);
  g_free (gaps->lasts);
  g_free (gaps);
}

static gsize
find_after (const gint64 *field, gsize low, gsize end, gint64 value)
{
  return ember_times_find_after (field, sizeof (End) / sizeof *field, low, end, value);
}

/* A CPU also has the gaps that name none. Returns how many lists that makes. */
static guint
open_lists (const EmberGaps *self, EmberCpu cpu, Cursor cursors[2])
{
  const gint64 lists[] = { cpu == EMBER_NO_CPU ? ANY_CPU : cpu, EMBER_NO_CPU };
  guint n = cpu == EMBER_NO_CPU ? 1 : 2;

  for (guint i = 0; i < n; i++) {
    gsize first = find_after (&self->firsts->list, 0, self->len, lists[i] - 1);

    cursors[i] =
        (Cursor){ first, first, find_after (&self->firsts->list, first, self->len, lists[i]) };
  }
  return n;
}

/* A range without length stands for its moment. */
static void
advance (const EmberGaps *self, Cursor *cursor, gint64 from_ns, gint64 to_ns)
{
  cursor->n_begun =
      find_after (&self->firsts->time_ns, cursor->n_begun, cursor->end, MAX (to_ns - 1, from_ns));
  cursor->n_over = find_after (&self->lasts->time_ns, cursor->n_over, cursor->end, from_ns - 1);
}

guint64
ember_gaps_count_lost (const EmberGaps *gaps, EmberCpu cpu, gint64 from_ns, gint64 to_ns)
{
  Cursor cursors[2];
  guint64 n_lost = 0;

  for (guint i = open_lists (gaps, cpu, cursors); i-- > 0;) {
    advance (gaps, &cursors[i], from_ns, to_ns);
    n_lost += gaps->firsts[cursors[i].n_begun].n_lost - gaps->lasts[cursors[i].n_over].n_lost;
  }
  return n_lost;
}

void
ember_gaps_mark (const EmberGaps *gaps, EmberCpu cpu, gint64 from_ns, gint64 to_ns, guint8 *flags,
                 guint n_bins)
{
  Cursor cursors[2];

  for (guint i = open_lists (gaps, cpu, cursors); i-- > 0;) {
    for (guint bin = 0; bin < n_bins && cursors[i].n_over < cursors[i].end; bin++) {
      advance (gaps, &cursors[i], ember_bin_get_edge (from_ns, to_ns, bin, n_bins),
               ember_bin_get_edge (from_ns, to_ns, bin + 1, n_bins));
      flags[bin] |= cursors[i].n_begun > cursors[i].n_over;
    }
  }
}
