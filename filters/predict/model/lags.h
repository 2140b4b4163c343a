/*
 * Differencing. The chunk is one flat sequence, and a stage with lag L turns x[i] into
 * x[i] - x[i - L]; the lag of an axis is its stride. A stage keeps the last L values of x in a
 * ring, so the sequence can pass through in pieces of any length, in either direction.
 */
#pragma once

#include "common/kernels/kernel.h"
#include "filters/predict/format/header.h"

struct stage {
    uint8_t *ring;
    size_t lag;
    size_t position;
};

struct differencer {
    size_t lane;
    unsigned count;
    struct stage stages[MAX_LAGS];
};

/* Takes the rings from the arena, and zeroes them if it has memory. */
void h5press_differencer_init(struct differencer *differencer, const struct header *header,
                              struct arena *arena);

/* Integers to residuals, and residuals to integers, in place. */
DECLARE_KERNEL(void, h5press_difference,
               (struct differencer * differencer, uint8_t *lanes, size_t count))
static inline void h5press_difference(struct differencer *differencer, uint8_t *lanes, size_t count)
{
    KERNEL(h5press_difference)(differencer, lanes, count);
}

DECLARE_KERNEL(void, h5press_accumulate,
               (struct differencer * differencer, uint8_t *lanes, size_t count))
static inline void h5press_accumulate(struct differencer *differencer, uint8_t *lanes, size_t count)
{
    KERNEL(h5press_accumulate)(differencer, lanes, count);
}
