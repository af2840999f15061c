/* Tells ThreadSanitizer what GLib does. GLib is not instrumented and waits on futexes of its own,
 * so neither the order that it imposes nor the use of its containers would be seen.
 *
 * The linker sends only Emberline's calls here (meson.build has the list), so GLib's and GTK's
 * inner locks order nothing, and hide no race. */
#include <gio/gio.h>

void __tsan_acquire (void *address);
void __tsan_release (void *address);
void __tsan_read1 (void *address);
void __tsan_write1 (void *address);

#ifndef REPORTS
#define REPORTS "." /* the folder, which the build gives */
#endif

#define WRAP(type, name, parameters) \
  type __real_##name parameters;     \
  type __wrap_##name parameters

/* Built in, because tests give many programs an environment of their own. The only pthread mutexes
 * are those of libraries. */
const char *
__tsan_default_options (void)
{
  return "log_path=" REPORTS "/race:atexit_sleep_ms=0:report_mutex_bugs=0";
}

/* Their allocations and copies would be seen, but not the locks around them. GTK loads icons and
 * fonts on threads of its own, and glibc frees an ended thread's variables under a lock of its own.
 */
#define UNSEEN(library) "called_from_lib:lib" library ".so\n"

const char *
__tsan_default_suppressions (void)
{
  return UNSEEN ("glib-2.0") UNSEEN ("gobject-2.0") UNSEEN ("gio-2.0") UNSEEN ("gtk-4")
      UNSEEN ("cairo") UNSEEN ("pixman-1") UNSEEN ("pango-1.0") UNSEEN ("pangocairo-1.0")
          UNSEEN ("pangoft2-1.0") UNSEEN ("fontconfig") UNSEEN ("gdk_pixbuf-2.0") UNSEEN ("rsvg-2")
              UNSEEN ("xml2") "race:_dl_deallocate_tls\n";
}

/* Locks */

WRAP (void, g_mutex_lock, (GMutex * mutex))
{
  __real_g_mutex_lock (mutex);
  __tsan_acquire (mutex);
}

WRAP (gboolean, g_mutex_trylock, (GMutex * mutex))
{
  gboolean is_locked = __real_g_mutex_trylock (mutex);

  if (is_locked)
    __tsan_acquire (mutex);
  return is_locked;
}

WRAP (void, g_mutex_unlock, (GMutex * mutex))
{
  __tsan_release (mutex);
  __real_g_mutex_unlock (mutex);
}

WRAP (void, g_cond_wait, (GCond * cond, GMutex *mutex))
{
  __tsan_release (mutex);
  __real_g_cond_wait (cond, mutex);
  __tsan_acquire (mutex);
}

WRAP (gboolean, g_cond_wait_until, (GCond * cond, GMutex *mutex, gint64 end_us))
{
  __tsan_release (mutex);
  gboolean was_signalled = __real_g_cond_wait_until (cond, mutex, end_us);
  __tsan_acquire (mutex);
  return was_signalled;
}

/* Once */

WRAP (gboolean, g_once_init_enter, (volatile void *location))
{
  gboolean is_first = __real_g_once_init_enter (location);

  __tsan_acquire ((void *) location);
  return is_first;
}

WRAP (void, g_once_init_leave, (volatile void *location, gsize value))
{
  __tsan_release ((void *) location);
  __real_g_once_init_leave (location, value);
}

typedef struct {
  GOnce *once;
  GThreadFunc func;
  gpointer data;
} Once;

static gpointer
run_once (gpointer data)
{
  const Once *once = data;
  gpointer result = once->func (once->data);

  __tsan_release ((void *) &once->once->status);
  return result;
}

WRAP (gpointer, g_once_impl, (GOnce * once, GThreadFunc func, gpointer data))
{
  gpointer result = __real_g_once_impl (once, run_once, &(Once){ once, func, data });

  __tsan_acquire ((void *) &once->status);
  return result;
}

/* The last reference */

static _Thread_local GDestroyNotify clear_box;

static void
clear_last_box (gpointer box)
{
  __tsan_acquire (box);
  if (clear_box != NULL)
    clear_box (box);
}

WRAP (void, g_atomic_rc_box_release_full, (gpointer box, GDestroyNotify clear))
{
  __tsan_release (box);
  clear_box = clear;
  __real_g_atomic_rc_box_release_full (box, clear_last_box);
}

WRAP (void, g_object_unref, (gpointer object))
{
  __tsan_release (object);
  __tsan_acquire (object);
  __real_g_object_unref (object);
}

/* Queues and pools: an item carries the order. */

static gpointer
receive (gpointer item)
{
  if (item != NULL)
    __tsan_acquire (item);
  return item;
}

WRAP (void, g_async_queue_push, (GAsyncQueue * queue, gpointer item))
{
  __tsan_release (item);
  __real_g_async_queue_push (queue, item);
}

WRAP (gpointer, g_async_queue_pop, (GAsyncQueue * queue))
{
  return receive (__real_g_async_queue_pop (queue));
}

WRAP (gpointer, g_async_queue_try_pop, (GAsyncQueue * queue))
{
  return receive (__real_g_async_queue_try_pop (queue));
}

WRAP (gpointer, g_async_queue_timeout_pop, (GAsyncQueue * queue, guint64 timeout_us))
{
  return receive (__real_g_async_queue_timeout_pop (queue, timeout_us));
}

typedef struct {
  GFunc func;
  gpointer data;
} Pool;

static void
run_item (gpointer item, gpointer data)
{
  const Pool *pool = data;

  receive (item);
  pool->func (item, pool->data);
  __tsan_release (data);
}

WRAP (GThreadPool *, g_thread_pool_new,
      (GFunc func, gpointer data, gint n_threads, gboolean is_exclusive, GError **error))
{
  Pool *pool = g_memdup2 (&(Pool){ func, data }, sizeof (Pool));

  return __real_g_thread_pool_new (run_item, pool, n_threads, is_exclusive, error);
}

WRAP (gboolean, g_thread_pool_push, (GThreadPool * pool, gpointer item, GError **error))
{
  __tsan_release (item);
  return __real_g_thread_pool_push (pool, item, error);
}

WRAP (void, g_thread_pool_free, (GThreadPool * pool, gboolean at_once, gboolean waits))
{
  gpointer own = pool->user_data;

  __real_g_thread_pool_free (pool, at_once, waits);
  if (waits) {
    __tsan_acquire (own);
    g_free (own);
  }
}

/* Tasks: the caller, then the thread, then the callback, and then the freeing of the data. */

typedef struct {
  GAsyncReadyCallback callback;
  gpointer callback_data;
  GTaskThreadFunc func;
  GDestroyNotify free_data;
  gpointer data;
} Task;

static Task *
get_task (gpointer task)
{
  Task *own = g_object_get_data (task, "order");

  __tsan_acquire (own);
  return own;
}

static void
free_task (gpointer data)
{
  g_autofree Task *own = data;

  __tsan_acquire (own);
  if (own->free_data != NULL)
    own->free_data (own->data);
}

static void
call_back (GObject *source, GAsyncResult *result, gpointer unused)
{
  Task *own = get_task (result);

  own->callback (source, result, own->callback_data);
  __tsan_release (own);
}

WRAP (GTask *, g_task_new,
      (gpointer source, GCancellable *cancellable, GAsyncReadyCallback callback, gpointer data))
{
  GTask *task = __real_g_task_new (source, cancellable, callback != NULL ? call_back : NULL, NULL);
  Task *own = g_memdup2 (&(Task){ .callback = callback, .callback_data = data }, sizeof (Task));

  g_object_set_data_full (G_OBJECT (task), "order", own, free_task);
  return task;
}

WRAP (void, g_task_set_task_data, (GTask * task, gpointer data, GDestroyNotify free_data))
{
  Task *own = get_task (task);

  own->data = data;
  own->free_data = free_data;
  __real_g_task_set_task_data (task, data, NULL);
}

static void
run_task (GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  Task *own = get_task (task);

  own->func (task, source, data, cancellable);
  __tsan_release (own);
}

WRAP (void, g_task_run_in_thread, (GTask * task, GTaskThreadFunc func))
{
  Task *own = get_task (task);

  own->func = func;
  __tsan_release (own);
  __real_g_task_run_in_thread (task, run_task);
}

/* Work for the main loop */

typedef struct {
  GSourceFunc func;
  gpointer data;
  GDestroyNotify free_data;
} Call;

static Call *
call_new (GSourceFunc func, gpointer data, GDestroyNotify free_data)
{
  Call *call = g_memdup2 (&(Call){ func, data, free_data }, sizeof (Call));

  __tsan_release (call);
  return call;
}

static gboolean
run_call (gpointer data)
{
  const Call *call = receive (data);
  gboolean goes_on = call->func (call->data);

  __tsan_release (data);
  return goes_on;
}

static void
free_call (gpointer data)
{
  g_autofree Call *call = receive (data);

  if (call->free_data != NULL)
    call->free_data (call->data);
}

WRAP (guint, g_idle_add_full,
      (gint priority, GSourceFunc func, gpointer data, GDestroyNotify free_data))
{
  return __real_g_idle_add_full (priority, run_call, call_new (func, data, free_data), free_call);
}

/* Containers: each use counts as one of a byte at the container's address. */

#define USE(access, type, name, parameters, ...)   \
  WRAP (type, name, parameters)                    \
  {                                                \
    access (container);                            \
    return __real_##name (container, __VA_ARGS__); \
  }

USE (__tsan_read1, gpointer, g_hash_table_lookup, (GHashTable * container, gconstpointer key), key)
USE (__tsan_read1, gboolean, g_hash_table_contains, (GHashTable * container, gconstpointer key),
     key)
USE (__tsan_write1, gboolean, g_hash_table_insert,
     (GHashTable * container, gpointer key, gpointer value), key, value)
USE (__tsan_write1, gboolean, g_hash_table_add, (GHashTable * container, gpointer key), key)
USE (__tsan_write1, gboolean, g_hash_table_remove, (GHashTable * container, gconstpointer key), key)
USE (__tsan_write1, GArray *, g_array_append_vals,
     (GArray * container, gconstpointer items, guint n), items, n)
USE (__tsan_write1, char *, g_string_chunk_insert_const,
     (GStringChunk * container, const char *text), text)

WRAP (void, g_ptr_array_add, (GPtrArray * array, gpointer item))
{
  __tsan_write1 (array);
  __real_g_ptr_array_add (array, item);
}
