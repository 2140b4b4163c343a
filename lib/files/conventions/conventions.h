/* Coordinates and dimension names, by the conventions of netCDF, CF and NeXus. */
#pragma once

#include "lib/files/model/dataset.h"
#include "lib/files/model/inventory.h"

/* Sets the flag of every dimension scale, coordinate and bounds variable. */
void h5press_find_coordinates(const struct h5press_inventory *inventory, bool *is_coordinate);

/* Whether axis `axis` of the object has that name: its label, or the name of its scale. */
bool h5press_axis_is_named(const struct h5press_inventory *inventory, size_t object,
                           const struct h5press_open_dataset *dataset, int axis, const char *name);
