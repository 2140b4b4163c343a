/* What repack will do to each dataset. Every option is settled or refused before any writing. */
#pragma once

#include "tools/plan/dataset_plan.h"

/* One entry for each object, to be freed. Reads samples of values. Sets the resources' total. */
struct h5press_dataset_plan *h5press_plan(const struct h5press_inventory *inventory,
                                          const struct h5press_choices *choices,
                                          struct h5press_resources *resources,
                                          struct h5press_error *error);
