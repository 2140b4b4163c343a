/* Rounding that respects the values which attributes mark as missing, and its record. */
#pragma once

#include "common/codec/rounding.h"
#include "lib/files/model/dataset.h"

/* The attribute in which netCDF records that kind of rounding. */
const char *h5press_rounding_attribute(enum h5press_rounding_kind kind);

/* Values that mean "no data" besides HDF5's own fill, and the range outside which all values do. */
struct h5press_markers {
    size_t count;
    double values[64];
    double valid[2];
    bool any; /* there is something here that the rounding filters would not protect */
};
struct h5press_markers h5press_find_markers(const struct h5press_open_dataset *dataset,
                                            struct h5press_rounding rounding);

/* Whether a reader takes the value for missing. */
bool h5press_is_missing(const struct h5press_markers *markers, double value);

/* Rounds `count` floats of the dataset's type in place. No value becomes, or stops being, missing.
 */
void h5press_round_values(const struct h5press_open_dataset *dataset,
                          struct h5press_rounding rounding, const struct h5press_markers *markers,
                          uint8_t *values, size_t count);
