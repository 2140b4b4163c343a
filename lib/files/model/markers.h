/* The values that attributes mark as missing, and rounding that leaves them so. */
#pragma once

#include "common/codec/rounding.h"
#include "lib/files/model/dataset.h"

/* What netCDF leaves in unwritten floats, and its readers take for missing without a _FillValue. */
#define NETCDF_DEFAULT_FILL 9.9692099683868690e+36

/* Both ends belong to it. */
struct h5press_interval {
    double low;
    double high;
};

/*
 * Values that mean "no data" besides HDF5's own fill, and the range outside which all values do.
 * A marker is an interval, because a float32 attribute stands for every float64 that rounds to it.
 */
enum { H5PRESS_MAX_MARKERS = 64 };
struct h5press_markers {
    size_t count;
    struct h5press_interval at[H5PRESS_MAX_MARKERS];
    struct h5press_interval valid;
    bool any; /* there is something here that the rounding filters would not protect */
};

/* For a dataset with floats. netCDF's default fill is among them only if `rounding` would change
 * it. */
struct h5press_markers h5press_find_markers(const struct h5press_open_dataset *dataset,
                                            struct h5press_rounding rounding);

bool h5press_is_marker(const struct h5press_markers *markers, double value);

/* Whether a reader takes the value for missing: it is a marker, or outside the valid range. */
bool h5press_is_missing(const struct h5press_markers *markers, double value);

/* Rounds `count` elements of the dataset's type in place. None becomes, or stops being, missing. */
void h5press_round_values(const struct h5press_open_dataset *dataset,
                          struct h5press_rounding rounding, const struct h5press_markers *markers,
                          uint8_t *values, size_t count);

/* The same for `count` floats, from the start of an element. A complex number has two. */
void h5press_round_floats_of(const struct h5press_open_dataset *dataset,
                             struct h5press_rounding rounding,
                             const struct h5press_markers *markers, uint8_t *floats, size_t count);

/* One number, as a float of `size` bytes, rounded with no regard to fills or markers. */
double h5press_round_number(struct h5press_rounding rounding, double value, size_t size);

/* Whether netCDF's own rounding, to that precision, leaves missing just what was missing. */
bool h5press_netcdf_digits_are_harmless(const struct h5press_open_dataset *dataset, int digits);
bool h5press_netcdf_bits_are_harmless(const struct h5press_open_dataset *dataset, int bits);
