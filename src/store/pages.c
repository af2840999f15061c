#include "store/pages.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define BLOCK_BYTES 512 /* SQLite's smallest page */

/* The bytes that SQLite's own readers lock, so that they and ours are alike to a recorder. */
#define LOCK_OFFSET (0x40000000 + 2)
#define LOCK_BYTES 510
#define LOCK_PAUSE_MS 2
#define READER_PATIENCE_MS 5000

#define MIN_RESERVE_BYTES ((gint64) 64 << 10)
#define RESERVED_FLUSHES 3

/* In a trailer, numbers are little-endian. */
typedef struct {
  gint64 offset;
  guint8 bytes[BLOCK_BYTES];
} Block;

/* Its odd size tells a trailer from any run of whole pages. */
typedef struct {
  guint32 n_blocks;
  char magic[8];
} Footer;

static const char footer_magic[] = "EmbrRedo";

typedef enum {
  READING,
  FILLING,
  GROWING
} Mode;

struct _EmberPages {
  Mode mode;
  int fd;
  GBytes *memory;      /* in place of a file, or NULL */
  gint64 stored_bytes; /* of the database in there */
  GHashTable *changed; /* Blocks that replace stored ones, by their offset */
  GString *added;      /* what follows the stored bytes */
  gint64 largest_flush_bytes;
  int lasting_error; /* the file needs its trailer, and must be left alone */
};

static EmberPages *
pages_new (Mode mode, int fd)
{
  EmberPages *pages = g_new0 (EmberPages, 1);

  pages->mode = mode;
  pages->fd = fd;
  pages->changed = g_hash_table_new_full (g_int64_hash, g_int64_equal, g_free, NULL);
  pages->added = g_string_new (NULL);
  return pages;
}

/* Where the file system has no locks, we do without. */
static int
lock (const EmberPages *pages, short type, guint patience_ms)
{
  struct flock range = { .l_type = type, .l_start = LOCK_OFFSET, .l_len = LOCK_BYTES };
  gint64 deadline_us = g_get_monotonic_time () + patience_ms * G_TIME_SPAN_MILLISECOND;

  while (fcntl (pages->fd, F_OFD_SETLK, &range) != 0 && errno == EAGAIN) {
    if (g_get_monotonic_time () >= deadline_us)
      return EAGAIN;
    g_usleep (LOCK_PAUSE_MS * G_TIME_SPAN_MILLISECOND);
  }
  return 0;
}

void
ember_pages_free (EmberPages *pages)
{
  if (pages->mode == READING && pages->memory == NULL)
    lock (pages, F_UNLCK, 0);
  /* Gives back the room that was set aside. */
  if (pages->mode == GROWING && pages->lasting_error == 0)
    (void) !ftruncate (pages->fd, pages->stored_bytes);
  g_clear_pointer (&pages->memory, g_bytes_unref);
  g_hash_table_unref (pages->changed);
  g_string_free (pages->added, TRUE);
  g_free (pages);
}

static int
read_stored (const EmberPages *pages, gint64 offset, gsize size, void *bytes)
{
  if (pages->memory != NULL) {
    memcpy (bytes, (const char *) g_bytes_get_data (pages->memory, NULL) + offset, size);
    return 0;
  }
  for (gssize n, done = 0; (gsize) done < size; done += n) {
    n = TEMP_FAILURE_RETRY (
        pread (pages->fd, (char *) bytes + done, size - (gsize) done, offset + done));
    if (n <= 0)
      return n < 0 ? errno : ENODATA;
  }
  return 0;
}

static int
write_stored (const EmberPages *pages, gint64 offset, gsize size, const void *bytes)
{
  for (gssize n, done = 0; (gsize) done < size; done += n) {
    n = TEMP_FAILURE_RETRY (
        pwrite (pages->fd, (const char *) bytes + done, size - (gsize) done, offset + done));
    if (n <= 0)
      return n < 0 ? errno : ENOSPC;
  }
  return 0;
}

static void
change_block (EmberPages *pages, gint64 offset, const guint8 *bytes)
{
  Block *block = g_new (Block, 1);

  block->offset = offset;
  memcpy (block->bytes, bytes, BLOCK_BYTES);
  g_hash_table_add (pages->changed, block);
}

/* A trailer that is not all there belongs to a flush that had changed nothing yet. */
static int
read_trailer (EmberPages *pages)
{
  gint64 end = pages->stored_bytes - (gint64) sizeof (Footer);
  Footer footer;
  Block block;

  if (end < 0)
    return 0;

  int code = read_stored (pages, end, sizeof footer, &footer);
  if (code != 0 || memcmp (footer.magic, footer_magic, sizeof footer.magic) != 0)
    return code;

  gint64 start = end - (gint64) (GUINT32_FROM_LE (footer.n_blocks) * (guint64) sizeof block);
  if (start < 0 || start % BLOCK_BYTES != 0)
    return 0;
  for (gint64 at = start; at < end; at += (gint64) sizeof block) {
    if ((code = read_stored (pages, at, sizeof block, &block)) != 0)
      return code;
    change_block (pages, GINT64_FROM_LE (block.offset), block.bytes);
  }
  pages->stored_bytes = start;
  return 0;
}

EmberPages *
ember_pages_new_to_read (int fd)
{
  EmberPages *pages = pages_new (READING, fd);
  int code = lock (pages, F_RDLCK, READER_PATIENCE_MS);
  struct stat status;

  if (code == 0 && fstat (fd, &status) != 0) {
    code = errno;
  } else if (code == 0) {
    pages->stored_bytes = status.st_size;
    code = read_trailer (pages);
  }
  if (code != 0)
    g_clear_pointer (&pages, ember_pages_free);
  errno = code;
  return pages;
}

EmberPages *
ember_pages_new_from_bytes (GBytes *bytes)
{
  EmberPages *pages = pages_new (READING, -1);

  pages->memory = g_bytes_ref (bytes);
  pages->stored_bytes = (gint64) g_bytes_get_size (bytes);
  read_trailer (pages);
  return pages;
}

EmberPages *
ember_pages_new_to_fill (int fd)
{
  return pages_new (FILLING, fd);
}

EmberPages *
ember_pages_new_to_grow (int fd)
{
  return pages_new (GROWING, fd);
}

gboolean
ember_pages_are_writable (const EmberPages *pages)
{
  return pages->mode != READING;
}

gint64
ember_pages_get_size (const EmberPages *pages)
{
  return pages->stored_bytes + (gint64) pages->added->len;
}

/* Copies to @bytes, which stand at @offset, what they share with @source. */
static void
lay_over (guint8 *bytes, gint64 offset, gsize size, const void *source, gint64 source_offset,
          gsize source_size)
{
  gint64 start = MAX (offset, source_offset);
  gint64 end = MIN (offset + (gint64) size, source_offset + (gint64) source_size);

  if (start < end)
    memcpy (bytes + (start - offset), (const char *) source + (start - source_offset),
            (gsize) (end - start));
}

int
ember_pages_read (EmberPages *pages, gint64 offset, gsize size, guint8 *bytes)
{
  gsize n_stored = (gsize) CLAMP (pages->stored_bytes - offset, 0, (gint64) size);
  int code = n_stored > 0 ? read_stored (pages, offset, n_stored, bytes) : 0;

  memset (bytes + n_stored, 0, size - n_stored);
  lay_over (bytes, offset, size, pages->added->str, pages->stored_bytes, pages->added->len);
  if (g_hash_table_size (pages->changed) == 0)
    return code;

  for (gint64 at = offset - offset % BLOCK_BYTES; at < offset + (gint64) n_stored;
       at += BLOCK_BYTES) {
    const Block *block = g_hash_table_lookup (pages->changed, &at);
    if (block != NULL)
      lay_over (bytes, offset, n_stored, block->bytes, at, BLOCK_BYTES);
  }
  return code;
}

int
ember_pages_write (EmberPages *pages, gint64 offset, gsize size, const guint8 *bytes)
{
  gint64 end = offset + (gint64) size;

  g_return_val_if_fail (offset % BLOCK_BYTES == 0 && size % BLOCK_BYTES == 0, EINVAL);
  if (pages->mode == FILLING) {
    pages->stored_bytes = MAX (pages->stored_bytes, end);
    return write_stored (pages, offset, size, bytes);
  }

  if (end > ember_pages_get_size (pages))
    ember_pages_cut (pages, end);
  lay_over ((guint8 *) pages->added->str, pages->stored_bytes, pages->added->len, bytes, offset,
            size);
  for (gint64 at = offset; at < MIN (end, pages->stored_bytes); at += BLOCK_BYTES)
    change_block (pages, at, bytes + (at - offset));
  return 0;
}

int
ember_pages_cut (EmberPages *pages, gint64 size)
{
  gsize before = pages->added->len;

  if (pages->mode == FILLING) {
    pages->stored_bytes = size;
    return ftruncate (pages->fd, size) == 0 ? 0 : errno;
  }
  if (size < pages->stored_bytes)
    return EINVAL;
  g_string_set_size (pages->added, (gsize) (size - pages->stored_bytes));
  if (pages->added->len > before)
    memset (pages->added->str + before, 0, pages->added->len - before);
  return 0;
}

static int
append_with_trailer (EmberPages *pages)
{
  Footer footer = { .n_blocks = GUINT32_TO_LE (g_hash_table_size (pages->changed)) };
  gsize n_added = pages->added->len;
  GHashTableIter iter;

  g_hash_table_iter_init (&iter, pages->changed);
  for (gpointer changed; g_hash_table_iter_next (&iter, &changed, NULL);) {
    Block block = *(const Block *) changed;
    block.offset = GINT64_TO_LE (block.offset);
    g_string_append_len (pages->added, (const char *) &block, sizeof block);
  }
  memcpy (footer.magic, footer_magic, sizeof footer.magic);
  g_string_append_len (pages->added, (const char *) &footer, sizeof footer);

  int code = write_stored (pages, pages->stored_bytes, pages->added->len, pages->added->str);
  pages->largest_flush_bytes = MAX (pages->largest_flush_bytes, (gint64) pages->added->len);
  g_string_truncate (pages->added, n_added);
  return code;
}

static int
change_in_place (const EmberPages *pages)
{
  GHashTableIter iter;
  int code = 0;

  g_hash_table_iter_init (&iter, pages->changed);
  for (gpointer changed; code == 0 && g_hash_table_iter_next (&iter, &changed, NULL);) {
    const Block *block = changed;
    code = write_stored (pages, block->offset, BLOCK_BYTES, block->bytes);
  }
  return code;
}

static int
flush_locked (EmberPages *pages)
{
  int code = append_with_trailer (pages);

  if (code != 0) {
    /* A shorter trailer would not end the file. */
    if (ftruncate (pages->fd, pages->stored_bytes) != 0)
      pages->lasting_error = code;
    return code;
  }

  /* The flush has happened, but a file system that copies on write can still run out of room. */
  pages->stored_bytes = ember_pages_get_size (pages);
  g_string_truncate (pages->added, 0);
  pages->lasting_error = change_in_place (pages);
  if (pages->lasting_error == 0 && ftruncate (pages->fd, pages->stored_bytes) != 0)
    pages->lasting_error = errno;
  if (pages->lasting_error == 0)
    g_hash_table_remove_all (pages->changed);
  return 0;
}

int
ember_pages_flush (EmberPages *pages, guint patience_ms)
{
  int code = pages->lasting_error != 0 ? pages->lasting_error : lock (pages, F_WRLCK, patience_ms);

  if (code == 0) {
    code = flush_locked (pages);
    lock (pages, F_UNLCK, 0);
  }
  return code;
}

int
ember_pages_reserve (EmberPages *pages)
{
  gint64 bytes = MAX (MIN_RESERVE_BYTES, RESERVED_FLUSHES * pages->largest_flush_bytes);

  if (fallocate (pages->fd, FALLOC_FL_KEEP_SIZE, pages->stored_bytes, bytes) == 0)
    return 0;
  return errno == ENOSPC || errno == EDQUOT ? errno : 0;
}
