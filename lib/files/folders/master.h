/* A file of a folder that may take data from others, and the repack that it is part of. */
#pragma once

#include "lib/files/repack/dataset_plan.h"

struct h5press_master {
    const char *input_root;
    const char *input; /* h5press_join() of that root and a path */
    const char *output;
    const struct h5press_choices *choices;
    const struct h5press_resources *resources;
};
