/* race [locked]: two threads fill one hash table. It shows that a race through GLib is reported,
 * and that GLib's lock is understood. */
#include <glib.h>

static GMutex lock;
static gboolean is_locked;
static int turn;

static void
add_in_turn (GHashTable *table, int own_turn)
{
  /* So that they do not really collide. Relaxed accesses order nothing. */
  while (__atomic_load_n (&turn, __ATOMIC_RELAXED) != own_turn)
    g_thread_yield ();
  if (is_locked)
    g_mutex_lock (&lock);
  g_hash_table_add (table, &turn);
  if (is_locked)
    g_mutex_unlock (&lock);
  __atomic_store_n (&turn, own_turn + 1, __ATOMIC_RELAXED);
}

static gpointer
add_second (gpointer table)
{
  add_in_turn (table, 1);
  return NULL;
}

int
main (int argc, char **argv)
{
  g_autoptr (GHashTable) table = g_hash_table_new (NULL, NULL);

  is_locked = argc > 1;
  GThread *other = g_thread_new ("other", add_second, table);
  add_in_turn (table, 0);
  g_thread_join (other);
  return 0;
}
