/* The range of a float dataset's values. */
#pragma once

#include "lib/files/model/markers.h"
#include "lib/files/model/walk.h"

/* Tells the values of one part of the elements that are data: not NaN, infinite, a fill, or marked
 * as missing. */
struct h5press_data_test {
    const struct h5press_markers *markers;
    double fill; /* NaN, which equals nothing, if none was chosen */
};
struct h5press_data_test h5press_data_test_for(const struct h5press_open_dataset *dataset,
                                               const struct h5press_markers *markers, size_t part);
bool h5press_is_data(const struct h5press_data_test *test, double value);

/* Of the values that are data. */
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
