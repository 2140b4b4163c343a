/*
 * Samples for a least-squares fit: for some elements, what the taps would hold and what is to be
 * predicted. They lie in blocks, as rows of floats, so that every sum over them is a vector loop.
 */
#pragma once

#include "common/kernels/kernel.h"
#include "filters/predict/fitted/model.h"
#include "filters/predict/fitted/plan.h"
#include "filters/predict/model/scatter.h"

enum {
    SAMPLE_BLOCK = 256,
    SAMPLE_ROW_LENGTH = SAMPLE_BLOCK + 16, /* so that rows do not crowd the same cache sets */
    MAX_FEATURES = 2 * MAX_CANDIDATES,     /* a tap's two differences */
    MAX_SAMPLE_ROWS = 408,                 /* of all blocks together */
};

enum sample_row {
    ROW_TARGET,     /* the element less its base */
    ROW_SPREAD,     /* the mean size of the features, or 0 where there is no sample */
    ROW_IMPORTANCE, /* the sample's weight in the fit */
    ROW_RESIDUAL,   /* the target less its prediction */
    ROW_FEATURES,
};

struct samples {
    size_t blocks;
    size_t features;
    size_t count; /* of real samples */
    float (*rows)[SAMPLE_ROW_LENGTH];
};

static inline float *sample_row(const struct samples *samples, size_t block, size_t row)
{
    return samples->rows[block * (ROW_FEATURES + samples->features) + row];
}

/* What is sampled. */
struct sampled_grid {
    const struct layout *layout;
    const uint32_t *words;
    struct offset neighbours[NEIGHBOURS];
    float largest_feature; /* the decoder clamps differences to this */
};

/* Fills samples->blocks blocks from elements [first, end), with two features for each offset. */
DECLARE_KERNEL(void, h5press_take_samples,
               (struct samples * samples, const struct sampled_grid *grid,
                const struct offset *offsets, size_t first, size_t end))

/*
 * Sets the residuals for these weights of the features, and the importances. Without `robust`,
 * those only even out calm and rough regions; with it, they also discount large residuals.
 */
DECLARE_KERNEL(void, h5press_weigh_samples,
               (struct samples * samples, const double *weights, bool robust))

/* Sums of products of two rows, by importance. Index 0 is the residual, and 1 + i feature i. */
struct products {
    double of[1 + MAX_FEATURES][1 + MAX_FEATURES];
};

/* Of the residual and the first `features` features. */
DECLARE_KERNEL(void, h5press_sum_products,
               (const struct samples *samples, size_t features, struct products *products))
