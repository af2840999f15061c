/* Lets SQLite work on EmberPages and on no other file: it looks for no journal, and makes none.
 * Private to this module. */
#pragma once

#include <sqlite3.h>

#include "store/pages.h"

/* As sqlite3_open_v2(). @pages must outlive @db. */
int ember_vfs_open (EmberPages *pages, sqlite3 **db);
