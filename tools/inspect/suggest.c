#include "tools/inspect/suggest.h"

#include "tools/plan/trial.h"
#include "tools/rounding/variable.h"

#include <float.h>
#include <math.h>

#define SAMPLE_BYTES (8 * MIB)

static bool estimate_bytes(hid_t *trial_file, const struct h5press_dataset *dataset,
                           const struct h5press_dataset_plan *plan, uint64_t *bytes,
                           struct h5press_error *error)
{
    struct h5press_variable variable = h5press_read_variable(dataset);
    struct h5press_trial_sizes sizes;
    if (!h5press_try_plan(trial_file, dataset, &variable, plan,
                          divide_up(SAMPLE_BYTES, plan->chunk_bytes), &sizes, error))
        return false;
    double scale =
        (double)sizes.written_chunks * (double)plan->chunk_bytes / (double)max_u64(sizes.raw, 1);
    *bytes = (uint64_t)((double)sizes.stored * scale);
    return true;
}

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
    forecast->exact_bytes = forecast->rounded_bytes = plan->bytes;
    if (!plan->chunked)
        return true;

    struct h5press_dataset_plan unrounded = *plan;
    unrounded.rounding = H5PRESS_NO_ROUNDING;
    return estimate_bytes(trial_file, &dataset, &unrounded, &forecast->exact_bytes, error) &&
           estimate_bytes(trial_file, &dataset, plan, &forecast->rounded_bytes, error);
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
