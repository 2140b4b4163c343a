/* Seeded roundings and values, for the tests of the guard. */
#pragma once

#include "tests/helpers/support.h"

#include <math.h>

/* From 0 to 1. */
static inline double uniform(uint64_t *seed)
{
    return (double)random_below(seed, 1 << 24) / (1 << 24);
}

static inline struct h5press_rounding random_rounding(uint64_t *seed)
{
    switch (random_below(seed, 3)) {
    case 0:
        return (struct h5press_rounding){H5PRESS_ROUND_DIGITS, (int)random_below(seed, 5) - 1};
    case 1:
        return (struct h5press_rounding){H5PRESS_ROUND_BITS, (int)random_below(seed, 14)};
    default:
        return h5press_rounding_within(pow(10, 4 * uniform(seed) - 3.5));
    }
}

/* Any mix of what the guard looks for, often on the edge of counting as that. */
static inline void fill_awkwardly(uint64_t *seed, double *values, size_t count)
{
    static const double markers[] = {-999.9, -9.99, 1e20, -876.5, -9e33, 777.7, -99.9, -999, 0};
    double width = pow(10, 5 * uniform(seed) - 2);
    double start = width * (4 * uniform(seed) - 3);
    double clipped = random_below(seed, 2) ? 0.6 * uniform(seed) : 0;
    double scale = random_below(seed, 3) ? 0 : pow(10, (double)random_below(seed, 3));
    for (size_t i = 0; i < count; i++) {
        double value = start + width * fmin(fmax(uniform(seed), clipped / 2), 1 - clipped / 2);
        values[i] = scale > 0 ? rint(value * scale) / scale : value;
    }
    for (size_t kinds = random_below(seed, 6); kinds > 0; kinds--) {
        double value = random_below(seed, 2) ? markers[random_below(seed, COUNT_OF(markers))]
                                             : start + width * (6 * uniform(seed) - 2.5);
        for (size_t left = 1 + random_below(seed, 2) * random_below(seed, count); left--;)
            values[random_below(seed, count)] = value;
    }
}
