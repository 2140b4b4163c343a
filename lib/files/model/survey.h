/* The range of a float dataset's values. */
#pragma once

#include "lib/files/model/markers.h"
#include "lib/files/model/walk.h"

/* Of the values that are data: not NaN, infinite, a fill, or marked as missing. */
struct h5press_range {
    double least;
    double greatest; /* below `least` if there is no such value */
};

struct h5press_survey {
    const struct h5press_open_dataset *dataset;
    const struct h5press_markers *markers;
    /* Ends the survey once the range seen so far satisfies it. NULL for the full range. */
    bool (*is_enough)(const struct h5press_range *range, const void *context);
    const void *context;
};

/* Reads only what is written, within the resources' memory. */
bool h5press_survey(const struct h5press_survey *survey, const struct h5press_resources *resources,
                    struct h5press_range *range, struct h5press_error *error);
