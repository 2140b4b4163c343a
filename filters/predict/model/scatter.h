/* Places to take samples from. */
#pragma once

#include "common/util.h"

/*
 * The `index`-th of a sequence of numbers below `limit`. Its steps are the golden ratio, so it
 * covers the range evenly and falls in with no row length.
 */
static inline size_t scattered(uint32_t index, size_t limit)
{
    const uint32_t golden_ratio = 0x9E3779B9U; /* its fraction, times 2^32 */
    return (size_t)((uint64_t)(uint32_t)(index * golden_ratio) * limit >> 32);
}
