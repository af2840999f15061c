#include "record/shelf.h"

#include <sys/mman.h>

/* Several times the largest record. */
#define BOX_BYTES ((gsize) 256 << 10)
/* What a busy round takes. Fresh memory costs a fault for each page. */
#define MAX_SPARE_BOXES 24

typedef struct {
  GList link;
  guint64 latest_ns;
  gsize n_used; /* of the words */
  guint64 words[];
} Box;

#define BOX_WORDS ((BOX_BYTES - sizeof (Box)) / sizeof (guint64))

struct _EmberShelf {
  GQueue boxes;      /* oldest first; the last is being filled */
  guint n_handed_on; /* of those, the first that hold nothing else, and never will */
  GQueue spare;      /* the warmest first */
  GQueue surplus;
  gsize n_new_bytes;
};

EmberShelf *
ember_shelf_new (void)
{
  return g_new0 (EmberShelf, 1);
}

static void
unmap_all (GQueue *boxes)
{
  while (boxes->length > 0)
    munmap (g_queue_pop_tail_link (boxes)->data, BOX_BYTES);
}

void
ember_shelf_free (EmberShelf *shelf)
{
  unmap_all (&shelf->boxes);
  unmap_all (&shelf->spare);
  unmap_all (&shelf->surplus);
  g_free (shelf);
}

static Box *
add_box (EmberShelf *shelf)
{
  Box *box = shelf->spare.length > 0 ? g_queue_pop_head_link (&shelf->spare)->data
                                     : mmap (NULL, BOX_BYTES, PROT_READ | PROT_WRITE,
                                             MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

  if (box == MAP_FAILED)
    g_error ("out of memory");
  *box = (Box){ .link.data = box };
  g_queue_push_tail_link (&shelf->boxes, &box->link);
  return box;
}

static gpointer
allocate (gsize size, gpointer data)
{
  EmberShelf *shelf = data;
  Box *box = shelf->boxes.tail != NULL ? shelf->boxes.tail->data : NULL;
  gsize n_words = (size + sizeof (guint64) - 1) / sizeof (guint64);

  if (box == NULL || box->n_used + n_words > BOX_WORDS)
    box = add_box (shelf);
  shelf->n_new_bytes += size;
  box->n_used += n_words;
  return &box->words[box->n_used - n_words];
}

EmberPerfRecord *
ember_shelf_put (EmberShelf *shelf, const EmberPerfRecord *record)
{
  EmberPerfRecord *copy = ember_perf_record_copy (record, allocate, shelf);
  Box *box = shelf->boxes.tail->data;

  box->latest_ns = MAX (box->latest_ns, record->time_ns);
  return copy;
}

gsize
ember_shelf_get_new_bytes (const EmberShelf *shelf)
{
  return shelf->n_new_bytes;
}

void
ember_shelf_hand_on (EmberShelf *shelf)
{
  shelf->n_handed_on = MAX (shelf->boxes.length, 1) - 1;
  shelf->n_new_bytes = 0;
}

void
ember_shelf_clear (EmberShelf *shelf, guint64 time_ns)
{
  for (; shelf->n_handed_on > 0 && ((Box *) shelf->boxes.head->data)->latest_ns <= time_ns;
       shelf->n_handed_on--)
    g_queue_push_head_link (&shelf->spare, g_queue_pop_head_link (&shelf->boxes));
  while (shelf->spare.length > MAX_SPARE_BOXES)
    g_queue_push_tail_link (&shelf->surplus, g_queue_pop_tail_link (&shelf->spare));
}

void
ember_shelf_trim (EmberShelf *shelf)
{
  unmap_all (&shelf->surplus);
}
