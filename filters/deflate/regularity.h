/* Tells computed and repeated data from measured data. */
#pragma once

#include "common/kernels/kernel.h"

/* Whether a chunk that was compressed to `compressed` bytes is so regular that another search may
 * do much better. */
DECLARE_KERNEL(bool, h5press_deflate_is_regular,
               (const uint8_t *chunk, size_t size, size_t compressed))
