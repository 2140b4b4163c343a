/* Weighted least squares on samples, with the weights pulled towards a prior guess. */
#pragma once

#include "filters/predict/fitted/samples.h"

struct regression {
    struct samples samples;
    struct products *products; /* scratch */
    double pull;               /* a weight is expected within 1 / sqrt(pull) of its prior */
    double prior[MAX_FEATURES];
    double weights[MAX_FEATURES];
};

/* Moves the first `features` weights to the best for the importances that their present values
 * give. */
void h5press_regress(struct regression *regression, size_t features, bool robust);

/*
 * Picks taps, the most useful first, for as long as they save `price` bits each for an element.
 * Writes up to MAX_TAPS indexes of feature pairs, and returns their number. The weights become
 * those of the picked features.
 */
size_t h5press_pick_taps(struct regression *regression, double price, size_t *picked);
