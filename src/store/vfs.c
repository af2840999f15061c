#include "store/vfs.h"

#define VFS_NAME "emberline"

typedef struct {
  sqlite3_file base;
  EmberPages *pages;
  int last_errno;
} File;

/* SQLite passes only a name from sqlite3_open_v2() to the opening of the file. */
static _Thread_local EmberPages *pages_to_open;

static int
conclude (File *file, int code, int failure)
{
  if (code == 0)
    return SQLITE_OK;
  file->last_errno = code;
  return failure;
}

static int
get_size (sqlite3_file *base, sqlite3_int64 *size)
{
  *size = ember_pages_get_size (((File *) base)->pages);
  return SQLITE_OK;
}

static int
read_file (sqlite3_file *base, void *bytes, int size, sqlite3_int64 offset)
{
  File *file = (File *) base;
  int code = ember_pages_read (file->pages, offset, (gsize) size, bytes);

  if (code == 0 && offset + size > ember_pages_get_size (file->pages))
    return SQLITE_IOERR_SHORT_READ;
  return conclude (file, code, SQLITE_IOERR_READ);
}

static int
write_file (sqlite3_file *base, const void *bytes, int size, sqlite3_int64 offset)
{
  File *file = (File *) base;

  return conclude (file, ember_pages_write (file->pages, offset, (gsize) size, bytes),
                   SQLITE_IOERR_WRITE);
}

static int
truncate_file (sqlite3_file *base, sqlite3_int64 size)
{
  File *file = (File *) base;

  return conclude (file, ember_pages_cut (file->pages, size), SQLITE_IOERR_TRUNCATE);
}

static int
close_file (sqlite3_file *base)
{
  return SQLITE_OK;
}

/* Locking and syncing are up to the owner of the pages. */
static int
leave_to_owner (sqlite3_file *base, int how)
{
  return SQLITE_OK;
}

static int
check_reserved_lock (sqlite3_file *base, int *is_held)
{
  *is_held = FALSE;
  return SQLITE_OK;
}

static int
control (sqlite3_file *base, int operation, void *argument)
{
  if (operation != SQLITE_FCNTL_LAST_ERRNO)
    return SQLITE_NOTFOUND;
  *(int *) argument = ((File *) base)->last_errno;
  return SQLITE_OK;
}

static int
get_sector_size (sqlite3_file *base)
{
  return 512;
}

static int
get_characteristics (sqlite3_file *base)
{
  return ember_pages_are_writable (((File *) base)->pages) ? SQLITE_IOCAP_POWERSAFE_OVERWRITE
                                                           : SQLITE_IOCAP_IMMUTABLE;
}

static int
open_file (sqlite3_vfs *vfs, const char *name, sqlite3_file *base, int flags, int *out_flags)
{
  static const sqlite3_io_methods methods = {
    .iVersion = 1,
    .xClose = close_file,
    .xRead = read_file,
    .xWrite = write_file,
    .xTruncate = truncate_file,
    .xSync = leave_to_owner,
    .xFileSize = get_size,
    .xLock = leave_to_owner,
    .xUnlock = leave_to_owner,
    .xCheckReservedLock = check_reserved_lock,
    .xFileControl = control,
    .xSectorSize = get_sector_size,
    .xDeviceCharacteristics = get_characteristics,
  };
  File *file = (File *) base;

  *file = (File){ .pages = g_steal_pointer (&pages_to_open) };
  if (file->pages == NULL)
    return SQLITE_CANTOPEN;
  base->pMethods = &methods;
  if (out_flags != NULL)
    *out_flags = flags;
  return SQLITE_OK;
}

static int
delete_file (sqlite3_vfs *vfs, const char *name, int sync_folder)
{
  return SQLITE_IOERR_DELETE_NOENT;
}

static int
check_access (sqlite3_vfs *vfs, const char *name, int flags, int *has_access)
{
  *has_access = FALSE;
  return SQLITE_OK;
}

static int
get_full_name (sqlite3_vfs *vfs, const char *name, int size, char *full_name)
{
  g_strlcpy (full_name, name, (gsize) size);
  return SQLITE_OK;
}

static void
register_vfs (void)
{
  static sqlite3_vfs vfs;
  static gsize once;

  if (g_once_init_enter (&once)) {
    /* For the clock and random numbers. */
    vfs = *sqlite3_vfs_find (NULL);
    vfs.zName = VFS_NAME;
    vfs.szOsFile = sizeof (File);
    vfs.xOpen = open_file;
    vfs.xDelete = delete_file;
    vfs.xAccess = check_access;
    vfs.xFullPathname = get_full_name;
    sqlite3_vfs_register (&vfs, FALSE);
    g_once_init_leave (&once, 1);
  }
}

int
ember_vfs_open (EmberPages *pages, sqlite3 **db)
{
  gboolean is_writable = ember_pages_are_writable (pages);

  register_vfs ();
  pages_to_open = pages;

  int status = sqlite3_open_v2 (
      "pages", db,
      SQLITE_OPEN_NOMUTEX | (is_writable ? SQLITE_OPEN_READWRITE : SQLITE_OPEN_READONLY), VFS_NAME);
  pages_to_open = NULL;
  if (status == SQLITE_OK)
    status = sqlite3_exec (*db, "PRAGMA temp_store = MEMORY", NULL, NULL, NULL);
  if (status == SQLITE_OK && is_writable)
    status = sqlite3_exec (*db, "PRAGMA journal_mode = MEMORY", NULL, NULL, NULL);
  return status;
}
