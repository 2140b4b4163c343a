/* Which of a folder's files are data, as far as each tells by itself. */
#pragma once

#include <stdbool.h>

#define H5PRESS_NOT_DATA "not an HDF5 or netCDF file"

/* What a file starts with. */
enum h5press_content {
    H5PRESS_CONTENT_DATA, /* the signature of HDF5 or netCDF */
    H5PRESS_CONTENT_UNREADABLE,
    H5PRESS_CONTENT_WRAPPER, /* an archive of files or notes on one, which may bear its name */
    H5PRESS_CONTENT_OTHER,   /* text, or another known format */
    H5PRESS_CONTENT_EMPTY,
    H5PRESS_CONTENT_ZEROS,
    H5PRESS_CONTENT_UNKNOWN, /* or what a failed download leaves, such as a web page */
};

/* No more than signatures is read. */
enum h5press_content h5press_content_of(const char *path);

/* The name's ending with its dot, or "". */
const char *h5press_ending_of(const char *path);

/* Whether the name ends as only those of HDF5 and netCDF files do. */
bool h5press_has_data_name(const char *path);

/* Whether it ends as those of HDF5 or netCDF files do, and those of other formats too. */
bool h5press_has_ambiguous_name(const char *path);

/*
 * Whether the file is HDF5 or netCDF, or ought to be by its name, or cannot be read to tell. A
 * damaged file thus counts, and fails later with its reason.
 */
bool h5press_may_be_data(const char *path);
