/* Whether the rounding of a folder's data files would harm what a master says of their data. */
#pragma once

#include "tools/folders/master.h"
#include "tools/plan/dataset_plan.h"

/* Fails if a rounding without a PATH applies to a dataset that the master needs exact. */
bool h5press_check_master_rounding(const struct h5press_master *master,
                                   const struct h5press_sources *sources,
                                   const struct h5press_choices *choices,
                                   const struct h5press_resources *resources,
                                   struct h5press_error *error);
