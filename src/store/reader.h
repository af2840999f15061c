/* Private to this module. */
#pragma once

#include "profile/profile.h"
#include "store/database.h"

/* Leaves a read transaction open. */
EmberProfile *ember_store_load (sqlite3 *db, GCancellable *cancellable, GError **error);
