/* malloc() and its relatives. */
#include <errno.h>
#include <malloc.h>
#include <stdlib.h>

#include "preload/watch.h"

/* New in C23. */
void free_sized (void *block, size_t size);
void free_aligned_sized (void *block, size_t alignment, size_t size);

static void *
fail (void)
{
  errno = ENOMEM;
  return NULL;
}

static void *
finish (void *block, size_t size, EmberCaller *caller)
{
  ember_watch_allocate (block, size, caller);
  ember_watch_end ();
  return block;
}

/* A macro, since the caller must be taken in the function that it called. */
#define ALLOCATE(call, size)                                              \
  (!ember_watch_prepare () ? fail ()                                      \
   : ember_watch_begin ()  ? finish (ember_next.call, size, EMBER_CALLER) \
                           : ember_next.call)

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */

EMBER_EXPORT void *
malloc (size_t size)
{
  return ALLOCATE (malloc (size), size);
}

EMBER_EXPORT void *
calloc (size_t n, size_t size)
{
  return ALLOCATE (calloc (n, size), n * size);
}

EMBER_EXPORT void *
aligned_alloc (size_t alignment, size_t size)
{
  return ALLOCATE (aligned_alloc (alignment, size), size);
}

EMBER_EXPORT void *
memalign (size_t alignment, size_t size)
{
  return ALLOCATE (memalign (alignment, size), size);
}

EMBER_EXPORT void *
valloc (size_t size)
{
  return ALLOCATE (valloc (size), size);
}

EMBER_EXPORT void *
pvalloc (size_t size)
{
  return ALLOCATE (pvalloc (size), size);
}

EMBER_EXPORT int
posix_memalign (void **block, size_t alignment, size_t size)
{
  if (!ember_watch_prepare ())
    return ENOMEM;
  if (!ember_watch_begin ())
    return ember_next.posix_memalign (block, alignment, size);

  int code = ember_next.posix_memalign (block, alignment, size);
  finish (code == 0 ? *block : NULL, size, EMBER_CALLER);
  return code;
}

/* Another thread may get the old address before this returns. */
EMBER_EXPORT void *
realloc (void *old, size_t size)
{
  if (!ember_watch_prepare ())
    return fail ();
  if (!ember_watch_begin ())
    return ember_next.realloc (old, size);

  bool is_released = ember_watch_release (old, EMBER_HEAP_RESIZE);
  void *block = ember_next.realloc (old, size);
  if (is_released && block == NULL && size > 0)
    ember_watch_restore (old);
  return finish (block, size, EMBER_CALLER);
}

EMBER_EXPORT void
free (void *block)
{
  if (block == NULL || !ember_watch_prepare ())
    return;
  ember_walk_see_free (block, EMBER_CALLER);

  bool is_watched = ember_watch_begin ();
  if (is_watched)
    ember_watch_release (block, EMBER_HEAP_RELEASE);
  if (!ember_watch_is_ending ())
    ember_next.free (block);
  if (is_watched)
    ember_watch_end ();
}

/* As in libc, the rest go through whichever realloc() and free() the program has: perhaps its own.
 */

EMBER_EXPORT void *
reallocarray (void *block, size_t n, size_t size)
{
  size_t total;

  return __builtin_mul_overflow (n, size, &total) ? fail () : realloc (block, total);
}

EMBER_EXPORT void
free_sized (void *block, size_t size)
{
  free (block);
}

EMBER_EXPORT void
free_aligned_sized (void *block, size_t alignment, size_t size)
{
  free (block);
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
