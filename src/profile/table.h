/* Growth for a table that is a plain pointer and a count. Private to this module. */
#pragma once

#include <glib.h>

/* The capacity is implied by the count: the next power of two. */
static inline gpointer
ember_table_reserve (gpointer rows, gsize len, gsize more, gsize row_size)
{
  gsize capacity = len == 0 ? 0 : (gsize) 1 << g_bit_storage (len - 1);

  if (len + more <= capacity)
    return rows;
  return g_realloc_n (rows, (gsize) 1 << g_bit_storage (len + more - 1), row_size);
}

/* Appends a row, and evaluates to its index. */
#define ember_table_push(rows, len, row) \
  ((rows) = ember_table_reserve ((rows), (len), 1, sizeof *(rows)), (rows)[len] = (row), (len)++)
