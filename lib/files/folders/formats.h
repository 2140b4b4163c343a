/* Which of a folder's files are data. */
#pragma once

#include <stdbool.h>

#define H5PRESS_NOT_DATA "not an HDF5 or netCDF file"

/* Whether the name ends as only those of HDF5 and netCDF files do. */
bool h5press_has_data_name(const char *path);

/*
 * Whether the file is HDF5 or netCDF, or ought to be by its name, or cannot be read to tell. A
 * damaged file thus counts, and fails later with its reason. No more than signatures is read.
 */
bool h5press_may_be_data(const char *path);
