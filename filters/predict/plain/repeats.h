/* An estimate of how much of a chunk repeats earlier bytes, which a sample cannot see. */
#pragma once

#include "common/kernels/kernel.h"

/* From 0 to 1. Only repeats that are worth a match count, given a rival of `rival_size` bytes. */
DECLARE_KERNEL(double, h5press_repeated_share,
               (const uint8_t *chunk, size_t bytes, size_t rival_size))
