/* The attributes that rounding a dataset would leave false. */
#pragma once

#include "lib/files/model/markers.h"

enum h5press_statement {
    H5PRESS_STATES_OTHER,
    H5PRESS_STATES_RECORD,    /* h5press_rounding and netCDF's two, which are written anew */
    H5PRESS_STATES_PRECISION, /* another program's record of its rounding */
    H5PRESS_STATES_EXTREMES,  /* the least or greatest value */
};
enum h5press_statement h5press_attribute_states(const char *name);

/* Whether an attribute that states extremes holds numbers. If not, rounding has to remove it. */
bool h5press_can_round_extremes(hid_t dataset, const char *name);

/*
 * What a least or greatest value becomes when the dataset is rounded. Rounding keeps the order of
 * values, so it is the rounded one. Like the attributes, it is after scale_factor and add_offset.
 */
double h5press_round_extreme(const struct h5press_open_dataset *dataset,
                             struct h5press_rounding rounding, double extreme);
