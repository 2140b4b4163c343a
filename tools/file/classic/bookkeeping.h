/* What netCDF-4 puts in an HDF5 file for its own use, and hides from its users. */
#pragma once

#include "common/util.h"

#include <string.h>

/* Begins the dataset name of a variable that has a dimension's name, but is not its coordinate. */
#define H5PRESS_NON_COORDINATE_PREFIX "_nc4_non_coord_"

/* Begins the NAME attribute of a dimension that has no variable. */
#define H5PRESS_BARE_DIMENSION_NAME "This is a netCDF dimension but not a netCDF variable"

static inline bool h5press_is_reserved_attribute(const char *name)
{
    static const char *const names[] = {
        "CLASS",         "NAME",        "DIMENSION_LIST", "REFERENCE_LIST", "_Netcdf4Coordinates",
        "_Netcdf4Dimid", "_nc3_strict", "_NCProperties"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (strcmp(name, names[i]) == 0)
            return true;
    return false;
}
