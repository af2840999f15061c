/* C++'s operators new and delete. */
#pragma once

/* Once, when ember_next is known. */
void ember_operators_prepare (void);

/* A symbol of the C++ runtime, also of one that a plugin has brought along; or NULL. */
void *ember_operators_find_in_runtime (const char *name);
