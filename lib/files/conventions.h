/* What netCDF, CF and NeXus attributes say about a dataset. */
#pragma once

#include "common/rounding.h"
#include "lib/files/attributes.h"
#include "lib/files/dataset.h"
#include "lib/files/inventory.h"

/* The attribute in which netCDF records that kind of rounding. */
const char *h5press_rounding_attribute(enum h5press_rounding_kind kind);

/* Sets the flag of every dimension scale, coordinate and bounds variable. */
void h5press_find_coordinates(const struct h5press_inventory *inventory, bool *is_coordinate);

/* Whether axis `axis` of the object has that name: its label, or the name of its scale. */
bool h5press_axis_is_named(const struct h5press_inventory *inventory, size_t object,
                           const struct h5press_open_dataset *dataset, int axis, const char *name);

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
