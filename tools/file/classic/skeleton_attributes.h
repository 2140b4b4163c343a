/* netCDF's types and attributes, as netCDF-4 stores them. For the skeleton's files only. */
#pragma once

#include "tools/file/classic/schema.h"
#include "tools/file/h5.h"

/* netCDF-4 keeps links and attributes in the order of their creation. */
#define H5PRESS_ORDERED (H5P_CRT_ORDER_TRACKED | H5P_CRT_ORDER_INDEXED)

/* The caller closes it. Text is one string of `length` bytes. */
hid_t h5press_nc_hdf5_type(nc_type type, size_t length);

enum { H5PRESS_SCALAR = -1 }; /* in place of a length */

/* Each adds one attribute. */
bool h5press_skeleton_put(hid_t object, const char *name, hid_t type, int64_t length,
                          const void *values, struct h5press_error *error);
bool h5press_skeleton_put_text(hid_t object, const char *name, const char *text, size_t length,
                               struct h5press_error *error);

/* Adds those of a variable or of the file. Fails at a name that netCDF-4 reserves. */
bool h5press_skeleton_put_attributes(hid_t object, const struct h5press_nc_attributes *list,
                                     struct h5press_error *error);
