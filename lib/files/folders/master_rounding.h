/* Whether the rounding of a folder's data files would harm what a master says of their data. */
#pragma once

#include "lib/files/folders/master.h"
#include "lib/files/model/sources.h"

/*
 * Fails if a rounding without a PATH applies to a dataset in one of the `mirrored` files that the
 * master needs exact: an axis, say, or one whose missing values only the master declares.
 */
bool h5press_check_master_rounding(const struct h5press_inventory *inventory,
                                   const struct h5press_master *master,
                                   const struct h5press_sources *sources,
                                   const struct h5press_names *mirrored,
                                   struct h5press_error *error);
