/* What is different when one of the two files is netCDF-3. */
#pragma once

#include "tools/verify/verifier.h"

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
