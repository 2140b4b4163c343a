/* How netCDF-4's variables and dimensions are laid out as HDF5 objects. */
#pragma once

#include "tools/file/dataset.h"
#include "tools/file/inventory.h"

/*
 * The object that a netCDF user means by a path, or H5PRESS_NO_OBJECT. A variable that shares a
 * dimension's name, but is not its coordinate, is stored as _nc4_non_coord_NAME.
 */
size_t h5press_variable_named(const struct h5press_inventory *inventory, const char *path);

/* A link's name as netCDF shows it. */
const char *h5press_netcdf_name(const char *name);

/* An object's path as netCDF shows it, to be freed. */
char *h5press_netcdf_path(const char *path);

/* Whether the dataset only stands for a dimension that has no variable. It holds no values. */
bool h5press_is_bare_dimension(hid_t object);

/* Whether axis `axis` of the object has that name: its label, or the name of its scale. */
bool h5press_axis_is_named(const struct h5press_inventory *inventory, size_t object,
                           const struct h5press_dataset *dataset, int axis, const char *name);

/* Whether it is named time, or its scale has CF's marks of a time coordinate. */
bool h5press_axis_is_time(const struct h5press_inventory *inventory, size_t object,
                          const struct h5press_dataset *dataset, int axis);

/* Whether any dataset has such an axis. */
bool h5press_file_has_axis(const struct h5press_inventory *inventory, const char *name);
