/* The path that leaves the filters to HDF5. */
#pragma once

#include "lib/io/request.h"

/* Moves a part of the box through H5Dread or H5Dwrite. */
bool h5press_transfer_plainly(const struct h5press_transfer *transfer,
                              const struct h5press_box *part, struct h5press_error *error);
