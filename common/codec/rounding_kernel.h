/* The loop behind rounding.h. */
#pragma once

#include "common/kernels/kernel.h"

/* A rounding, worked out for one type. */
struct rounding_plan {
    size_t size;
    bool by_digits;
    int log2_scale;   /* by digits */
    unsigned dropped; /* by bits: mantissa bits to clear, at least 1 */
    uint64_t fill;    /* without a fill, infinity: no result may equal that either */
};

/* Rounds `count` floats in this machine's byte order. `out` may be `in`. */
DECLARE_KERNEL(void, h5press_round_floats,
               (const struct rounding_plan *plan, uint8_t *out, const uint8_t *in, size_t count))
