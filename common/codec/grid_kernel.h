/* The loop behind rounding within an absolute error. */
#pragma once

#include "common/kernels/kernel.h"

/* The three numbers are exact in floats of `size` bytes. */
struct grid_plan {
    size_t size;
    double step;
    double bound;
    double max_steps; /* a power of two, at most 2^(mantissa bits); from there on values stay */
    uint64_t fill;    /* without a fill, infinity */
};

/* Rounds `count` floats in this machine's byte order. `out` may be `in`. */
DECLARE_KERNEL(void, h5press_round_to_grid,
               (const struct grid_plan *plan, uint8_t *out, const uint8_t *in, size_t count))
