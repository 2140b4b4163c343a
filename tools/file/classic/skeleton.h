/* Builds the netCDF-4 file that a schema describes, in memory and with no value stored. */
#pragma once

#include "tools/file/classic/schema.h"

#include <H5Ipublic.h>

/* Fails, naming it, if netCDF-4 cannot hold something in the schema. */
hid_t h5press_build_skeleton(const struct h5press_schema *schema, struct h5press_error *error);
