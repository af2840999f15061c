#include "analysis/layout/mark-rows.h"

#include <math.h>

#include "analysis/layout/bins.h"
#include "analysis/rows.h"

#define DEEPEST 24
#define MOMENTS DEEPEST
#define WARNINGS (DEEPEST + 1)

typedef struct {
  EmberMarkKindId first_kind;
  guint32 n_marks;
  gint64 ends_ns[DEEPEST];
  GArray *rows[WARNINGS + 1];
} Group;

/* Of two that start together, the longer holds the other. */
static int
compare_marks (gconstpointer a, gconstpointer b, gpointer data)
{
  const EmberMarks *marks = data;
  guint32 i = *(const guint32 *) a, j = *(const guint32 *) b;

  if (marks->time_ns[i] != marks->time_ns[j])
    return EMBER_COMPARE (marks->time_ns[i], marks->time_ns[j]);
  return EMBER_COMPARE (marks->duration_ns[j], marks->duration_ns[i]);
}

static void
add_mark (Group *group, const EmberProfile *profile, guint32 mark)
{
  const EmberMarks *marks = &profile->marks;
  guint row = marks->duration_ns[mark] > 0 ? 0 : MOMENTS;

  while (row < DEEPEST && group->ends_ns[row] > marks->time_ns[mark])
    row++;
  if (profile->mark_kinds[marks->kind[mark]].level >= EMBER_LEVEL_WARNING)
    row = WARNINGS;
  if (row < DEEPEST)
    group->ends_ns[row] = marks->time_ns[mark] + marks->duration_ns[mark];
  if (group->rows[row] == NULL)
    group->rows[row] = g_array_new (FALSE, FALSE, sizeof (guint32));
  g_array_append_val (group->rows[row], mark);
  group->n_marks++;
}

static void
add_rows (GArray *list, const EmberProfile *profile, const Group *group)
{
  EmberMarkRow row = { .group = profile->mark_kinds[group->first_kind].group,
                       .first_kind = group->first_kind,
                       .n_in_group = group->n_marks };

  for (guint i = 0; i <= WARNINGS; i++)
    row.n_rows += group->rows[i] != NULL;
  for (guint i = 0; i <= WARNINGS; i++) {
    row.marks = group->rows[i];
    row.sort = i == WARNINGS  ? EMBER_MARK_ROW_WARNINGS
               : i == MOMENTS ? EMBER_MARK_ROW_MOMENTS
                              : EMBER_MARK_ROW_SPANS;
    if (row.marks != NULL) {
      g_array_append_val (list, row);
      row.place++;
    }
  }
}

static void
clear_row (gpointer data)
{
  g_array_unref (((EmberMarkRow *) data)->marks);
}

GArray *
ember_mark_rows_list (const EmberProfile *profile)
{
  GArray *list = g_array_new (FALSE, FALSE, sizeof (EmberMarkRow));
  g_autoptr (GPtrArray) groups = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (GHashTable) by_name = g_hash_table_new (g_str_hash, g_str_equal);
  g_autofree Group **by_kind = g_new0 (Group *, profile->n_mark_kinds + 1);
  g_autoptr (GArray) order = g_array_new (FALSE, FALSE, sizeof (guint32));

  g_array_set_clear_func (list, clear_row);
  for (EmberMarkKindId i = 0; i < profile->n_mark_kinds; i++) {
    by_kind[i] = g_hash_table_lookup (by_name, profile->mark_kinds[i].group);
    if (by_kind[i] == NULL) {
      by_kind[i] = g_new0 (Group, 1);
      by_kind[i]->first_kind = i;
      g_ptr_array_add (groups, by_kind[i]);
      g_hash_table_insert (by_name, (gpointer) profile->mark_kinds[i].group, by_kind[i]);
    }
  }

  for (guint32 mark = 0; mark < MIN (profile->marks.len, G_MAXINT32); mark++)
    g_array_append_val (order, mark);
  g_array_sort_with_data (order, compare_marks, (gpointer) &profile->marks);
  for (guint i = 0; i < order->len; i++) {
    guint32 mark = g_array_index (order, guint32, i);

    add_mark (by_kind[profile->marks.kind[mark]], profile, mark);
  }

  for (int with_spans = TRUE; with_spans >= FALSE; with_spans--)
    for (guint i = 0; i < groups->len; i++)
      if ((((Group *) groups->pdata[i])->rows[0] != NULL) == with_spans)
        add_rows (list, profile, groups->pdata[i]);
  return list;
}

gint64
ember_mark_row_get_end (const EmberMarkRow *row, const EmberMarks *marks, guint place)
{
  guint32 mark = g_array_index (row->marks, guint32, place);

  return marks->time_ns[mark] + (row->sort == EMBER_MARK_ROW_SPANS ? marks->duration_ns[mark] : 1);
}

/* It is known to be at @low or beyond. */
static guint
find_from (const EmberMarkRow *row, const EmberMarks *marks, guint low, gint64 time_ns)
{
  guint high = row->marks->len;

  if (low < high && ember_mark_row_get_end (row, marks, low) > time_ns)
    return low;
  while (low < high) {
    guint middle = low + (high - low) / 2;

    if (ember_mark_row_get_end (row, marks, middle) <= time_ns)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

guint
ember_mark_row_find (const EmberMarkRow *row, const EmberMarks *marks, gint64 time_ns)
{
  return find_from (row, marks, 0, time_ns);
}

GArray *
ember_mark_row_lay_out (const EmberMarkRow *row, const EmberMarks *marks, gint64 from_ns,
                        gint64 to_ns, guint n_columns)
{
  GArray *boxes = g_array_new (FALSE, FALSE, sizeof (EmberMarkBox));
  double per_ns = n_columns / (double) (to_ns - from_ns);

  for (guint column = 0, place = 0; column < n_columns; place++) {
    place = find_from (row, marks, place, ember_bin_get_edge (from_ns, to_ns, column, n_columns));
    if (place >= row->marks->len)
      break;

    guint32 mark = g_array_index (row->marks, guint32, place);
    if (marks->time_ns[mark] >= to_ns)
      break;

    double left = (double) (MAX (marks->time_ns[mark], from_ns) - from_ns) * per_ns;
    double right =
        (double) (MIN (ember_mark_row_get_end (row, marks, place), to_ns) - from_ns) * per_ns;
    EmberMarkBox box = { .left = CLAMP ((guint) left, column, n_columns - 1), .mark = mark };
    EmberMarkBox *last =
        boxes->len > 0 ? &g_array_index (boxes, EmberMarkBox, boxes->len - 1) : NULL;

    column = box.right = MAX ((guint) round (right), box.left + 1);
    if (last != NULL && last->right == box.left && box.right == box.left + 1 &&
        (last->mark == EMBER_NONE || last->right == last->left + 1))
      *last = (EmberMarkBox){ last->left, box.right, EMBER_NONE };
    else
      g_array_append_val (boxes, box);
  }
  return boxes;
}
