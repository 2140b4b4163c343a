/* When a repack changes a file's format, and for which files it must not. */
#pragma once

#include "tools/file/h5.h"

#define H5PRESS_CONVERT_OPTION "convert"

/* Static texts, which are NULL if the format stays. */
struct h5press_format_change {
    const char *from;
    const char *to;
};

/* `manages_space` tells whether the output is paged, or keeps track of its free space. */
struct h5press_format_change h5press_format_change_of(hid_t input, bool manages_space);

/* If it is a netCDF-3 file whose readers take no netCDF-4, the name of its kind; otherwise NULL. */
const char *h5press_kind_needing_netcdf3(hid_t input);
