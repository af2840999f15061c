/* Shorter spellings of C++ and Rust names, for labels that lack room. */
#pragma once

#include <glib.h>

typedef enum {
  EMBER_NAME_WHOLE,        /* std::vector<int>::push_back(int const&) */
  EMBER_NAME_NO_ARGUMENTS, /* std::vector<…>::push_back(…) */
  EMBER_NAME_ENDS,         /* std::…::push_back */
  EMBER_NAME_LAST,         /* …push_back */
  EMBER_N_NAME_LENGTHS
} EmberNameLength;

/* A name with nothing to leave out comes back as it is. */
char *ember_name_shorten (const char *name, EmberNameLength length);
