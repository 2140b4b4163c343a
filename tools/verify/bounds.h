/* What a comparison accepts, besides equal values. */
#pragma once

#include "tools/file/inventory.h"

/* The largest error that a dataset's floats may have, whatever the files record. */
struct h5press_bound {
    double amount; /* 0 for no bound */
    bool is_share; /* of the range in the first file */
    bool is_named; /* it was given for this very dataset */
};

struct h5press_leeway {
    bool exact; /* recorded roundings explain nothing */
    /*
     * NULL if there are no bounds. Sets one for each object of the first file, or of a file that it
     * takes data from. With `may_be_absent`, a bound need not fit anything there.
     */
    bool (*find_bounds)(const void *context, const struct h5press_inventory *inventory,
                        bool may_be_absent, struct h5press_bound *bounds,
                        struct h5press_error *error);
    const void *context;
    bool is_one_of_many;
};
