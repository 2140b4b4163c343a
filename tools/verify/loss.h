/* How far one dataset's values are from another's. Missing values count for nothing. */
#pragma once

#include "common/codec/ends.h"

#include <math.h>
#include <stddef.h>
#include <stdint.h>

/* It starts zeroed. */
struct h5press_errors {
    uint64_t count;
    double largest;
    double relative_squares; /* the sum of (error / largest)^2, which cannot overflow */
    double mean;
    uint64_t new_zeros;
    struct h5press_ends ends; /* of the original */
};

/* Adds `count` finite original values, and by how much each has changed. */
void h5press_add_errors(struct h5press_errors *errors, const double *values, const double *changes,
                        size_t count);

/* What a dataset takes before and after, and what it has lost. */
struct h5press_loss {
    uint64_t bytes_before;
    uint64_t bytes_after;
    double largest_error; /* these are NaN if they were not measured */
    double rms_error;
    double mean_error;     /* with its sign: the shift of the mean */
    uint64_t new_zeros;    /* values that have become zero */
    double share_of_range; /* the largest error over the original's range, without markers */
};

void h5press_set_errors(struct h5press_loss *loss, const struct h5press_errors *errors);
void h5press_set_errors_unknown(struct h5press_loss *loss);
