/* The empty datasets that stand for netCDF's variables and dimensions in a skeleton. */
#pragma once

#include "tools/file/classic/schema.h"

#include <H5Ipublic.h>

/* Whether the variable has the name of its first dimension. */
bool h5press_nc_is_coordinate(const struct h5press_schema *schema,
                              const struct h5press_nc_variable *variable);

/* The name of a variable's dataset, which is not always the variable's own. */
struct h5press_dataset_name {
    char text[2 * NC_MAX_NAME];
};
struct h5press_dataset_name h5press_dataset_name(const struct h5press_schema *schema,
                                                 const struct h5press_nc_variable *variable);

bool h5press_skeleton_add_variable(hid_t file, const struct h5press_schema *schema,
                                   const struct h5press_nc_variable *variable,
                                   struct h5press_error *error);

/* For a dimension that has no coordinate variable. */
bool h5press_skeleton_add_dimension(hid_t file, const struct h5press_nc_dimension *dimension,
                                    struct h5press_error *error);
