/* Builds the netCDF-4 file that a schema describes, in memory and with no value stored. */
#pragma once

#include "tools/file/classic/schema.h"

#include <H5Ipublic.h>

/* Fails, naming it, if netCDF-4 cannot hold something in the schema. */
hid_t h5press_build_skeleton(const struct h5press_schema *schema, struct h5press_error *error);

/* The name of a variable's dataset, which is not always the variable's own. */
struct h5press_dataset_name {
    char text[2 * NC_MAX_NAME];
};
struct h5press_dataset_name h5press_dataset_name(const struct h5press_schema *schema,
                                                 const struct h5press_nc_variable *variable);
