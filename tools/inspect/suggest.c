#include "tools/inspect/suggest.h"

#include "tools/plan/estimate.h"

#include <float.h>
#include <math.h>

static bool forecast(const struct h5press_suggestions *result, size_t index, hid_t *trial_file,
                     const struct h5press_resources *resources, struct h5press_error *error)
{
    const struct h5press_dataset_plan *plan = &result->plans[index];
    struct h5press_forecast *forecast = &result->forecasts[index];
    SCOPED_DATASET dataset = {0};
    if (!h5press_dataset_open_listed(&result->inventory, index, resources, &dataset, error))
        return false;
    /* Subnormal numbers have the step of the smallest normal one. */
    double least_normal = dataset.floats.at[0].size == sizeof(float) ? FLT_MIN : DBL_MIN;
    forecast->largest_error =
        h5press_step_near(plan->rounding, fmax(plan->largest_sampled, least_normal),
                          sizeof(double)) /
        2;
    struct h5press_dataset_plan unrounded = *plan;
    unrounded.rounding = H5PRESS_NO_ROUNDING;
    struct h5press_dataset_size exact;
    struct h5press_dataset_size rounded;
    if (!h5press_estimate_dataset(trial_file, &dataset, &unrounded, &exact, error) ||
        !h5press_estimate_dataset(trial_file, &dataset, plan, &rounded, error))
        return false;
    forecast->exact_bytes = exact.bytes;
    forecast->rounded_bytes = rounded.bytes;
    return true;
}

bool h5press_suggest(const char *path, const struct h5press_choices *choices,
                     struct h5press_resources *resources, struct h5press_suggestions *result,
                     struct h5press_error *error)
{
    const struct h5press_inventory *inventory = &result->inventory;
    if (!h5press_inventory_open(path, &result->inventory, error))
        return false;
    result->plans = h5press_plan(inventory, choices, resources, error);
    if (!result->plans)
        return false;
    result->forecasts = h5press_allocate(inventory->count, sizeof *result->forecasts);
    SCOPED_ID trial_file = H5I_INVALID_HID;
    for (size_t i = 0; i < inventory->count; i++)
        if (h5press_plan_rounds(&result->plans[i]) &&
            !forecast(result, i, &trial_file, resources, error))
            return h5press_blame(&inventory->objects[i], error);
    return true;
}

void h5press_suggestions_free(struct h5press_suggestions *result)
{
    h5press_inventory_close(&result->inventory);
    free(result->plans);
    free(result->forecasts);
}
