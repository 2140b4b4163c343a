/* The line that repack adds to the history of a netCDF file that it rounds. */
#pragma once

#include "tools/plan/dataset_plan.h"

/* The whole new history, to be freed; NULL if nothing is rounded or no line can be added. */
char *h5press_extend_history(const struct h5press_inventory *inventory,
                             const struct h5press_dataset_plan *plans);
