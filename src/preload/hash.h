#pragma once

#include <stddef.h>
#include <stdint.h>

#define EMBER_HASH_FACTOR 0x9e3779b97f4a7c15U

static inline size_t
ember_hash (uint64_t value, unsigned n_bits)
{
  return (value * EMBER_HASH_FACTOR) >> (64 - n_bits);
}
