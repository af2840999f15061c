/* Private to this module. */
#pragma once

#include "import/input.h"

/* Makes @input deliver its content decompressed, if it begins like gzip or zstd. */
void ember_decompress (EmberInput *input);
