#include "analysis/large.h"

#include <sys/mman.h>

#define HUGE_PAGE ((guintptr) 2 * 1024 * 1024)
#define ROWS_WORTH_A_THREAD 200000

gpointer
ember_expect_full (gpointer memory, gsize size)
{
  gsize before = -(guintptr) memory % HUGE_PAGE;

  if (size >= before + HUGE_PAGE)
    madvise ((char *) memory + before, (size - before) / HUGE_PAGE * HUGE_PAGE, MADV_HUGEPAGE);
  return memory;
}

void
ember_run_twice (GThreadFunc work, gpointer first, gpointer second, gsize n_rows)
{
  GThread *helper = n_rows >= ROWS_WORTH_A_THREAD && g_get_num_processors () > 1
                        ? g_thread_try_new ("analysis", work, second, NULL)
                        : NULL;

  work (first);
  if (helper != NULL)
    g_thread_join (helper);
  else
    work (second);
}
