/* What a plan's output will take, from samples. */
#pragma once

#include "tools/plan/dataset_plan.h"

struct h5press_dataset_size {
    uint64_t bytes; /* of the values */
    uint64_t chunks;
};

/* `trial_file` is as for h5press_try_specimen(). */
bool h5press_estimate_dataset(hid_t *trial_file, const struct h5press_dataset *dataset,
                              const struct h5press_dataset_plan *plan,
                              struct h5press_dataset_size *estimate, struct h5press_error *error);

/* The whole output, with its metadata. The page size is 0 if it has none, or that is not known. */
bool h5press_estimate_file(const struct h5press_inventory *inventory,
                           const struct h5press_dataset_plan *plans, uint64_t input_bytes,
                           uint64_t page_size, uint64_t *bytes, struct h5press_error *error);
