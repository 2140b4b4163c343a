/* Tries the codecs on a sample of a file's chunks, through H5Dwrite and H5Dread in memory. */
#pragma once

#include "tools/plan/plan.h"

struct h5press_trial {
    char name[H5PRESS_NAME_BYTES]; /* as --codec takes it */
    bool rounded;
    double ratio;
    double write_speed; /* MB/s */
    double read_speed;
    double largest_error;
};

enum { H5PRESS_MAX_TRIALS = 64 };

struct h5press_trials {
    size_t datasets;
    size_t chunks;
    uint64_t bytes;
    size_t count;
    struct h5press_trial at[H5PRESS_MAX_TRIALS];
};

/* The first trial is of HDF5's own gzip, so the process must not be accelerated yet. */
bool h5press_compare(const char *path, const struct h5press_choices *choices,
                     struct h5press_resources *resources, struct h5press_trials *trials,
                     struct h5press_error *error);
