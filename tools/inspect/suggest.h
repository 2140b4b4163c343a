/* How far each variable can safely be rounded, and what that gives. */
#pragma once

#include "tools/plan/plan.h"

/* From samples, for a dataset that is rounded. */
struct h5press_forecast {
    uint64_t exact_bytes; /* stored with the planned codec */
    uint64_t rounded_bytes;
    double largest_error;
};

/* The two arrays have an entry for each object. What a plan was asked is the suggestion. */
struct h5press_suggestions {
    struct h5press_inventory inventory;
    struct h5press_dataset_plan *plans;
    struct h5press_forecast *forecasts;
};

/* Plans a repack whose choices hold a rule of OPTION_KEEP. Free the result either way. */
bool h5press_suggest(const char *path, const struct h5press_choices *choices,
                     struct h5press_resources *resources, struct h5press_suggestions *result,
                     struct h5press_error *error);
void h5press_suggestions_free(struct h5press_suggestions *result);
