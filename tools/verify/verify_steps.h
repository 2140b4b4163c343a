/* The parts of a comparison of two files. For this folder only. */
#pragma once

#include "tools/verify/claims.h"

/* Checks the skeleton that stands for each netCDF-3 file against that file. */
bool h5press_verify_skeletons(const struct h5press_verifier *verifier);

/*
 * Whether only what netCDF's users see is compared. Any program may have converted the file, and
 * each has its own habits in HDF5, of which netCDF-3 knows nothing.
 */
bool h5press_compares_as_netcdf(const struct h5press_verifier *verifier);

/* Whether the variables of two groups with the same links are in the same order. */
bool h5press_same_variable_order(const struct h5press_pairing *pairing,
                                 const struct h5press_object *a, const struct h5press_object *b);

/*
 * Compares the links of the group at hand with its partner's, and pairs the objects that they lead
 * to. `taken` tells which objects of the second file have a partner.
 */
void h5press_verify_links(const struct h5press_verifier *verifier, bool *taken);

/* The rounded one of two datasets, whose attributes have been brought up to date. */
struct h5press_restated {
    const struct h5press_claims *claims;
    const struct h5press_variable *variable;
    const struct h5press_dataset *original;
    const struct h5press_dataset *rounded;
};

/* Compares the attributes and comments of two objects. `restated` is NULL if all must be equal. */
bool h5press_verify_attributes(const struct h5press_verifier *verifier, hid_t a, hid_t b,
                               const struct h5press_restated *restated);

struct h5press_value_findings {
    bool differ; /* by more than the claims explain; the first such value is noted */
    struct h5press_errors errors; /* that they do explain */
    bool some_unrounded;          /* no value differs, though the added steps would change some */
};

/* For two datasets of the same type and shape, whose values are in their own files. */
bool h5press_verify_values(const struct h5press_verifier *verifier, const struct h5press_dataset *a,
                           const struct h5press_dataset *b, const struct h5press_variable *variable,
                           const struct h5press_claims *claims,
                           struct h5press_value_findings *findings);

/* Compares the dataset at hand with its partner: type, shape, fill, attributes and values. */
bool h5press_verify_dataset(const struct h5press_verifier *verifier);
