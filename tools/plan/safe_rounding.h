/* The coarsest roundings that lose nothing of a float dataset that a user would miss. */
#pragma once

#include "lib/rules/reasons.h"
#include "lib/rules/variable.h"
#include "tools/file/dataset.h"

struct h5press_safe_roundings {
    enum h5press_reason reason; /* if there are none */
    struct h5press_rounding bits;
    struct h5press_rounding error; /* none where the magnitudes span decades */
    int informative_bits;          /* that hold the share of the real information */
    double largest_magnitude;      /* in the sample */
};

/* They keep that share of the real information, among other things. Works from samples. */
bool h5press_find_safe_roundings(const struct h5press_dataset *dataset,
                                 const struct h5press_variable *variable, double share,
                                 struct h5press_safe_roundings *safe, struct h5press_error *error);
