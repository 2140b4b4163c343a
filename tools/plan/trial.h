/* Compresses a sample of a dataset's planned chunks in memory, to learn their size. */
#pragma once

#include "tools/plan/plan.h"

/* Bytes that the sample takes. All are 0 if nothing is written, or no chunk is cheap to read. */
struct h5press_trial_sizes {
    uint64_t raw;     /* without the codec */
    uint64_t exact;   /* with it */
    uint64_t rounded; /* with the plan's rounding too; `exact` if it has none */
};

/*
 * Samples up to `most_chunks`, spread evenly from the first. All are held in memory at once.
 * Making a file costs more than a trial, so trials share *file: it starts as H5I_INVALID_HID, is
 * made on first use, and is the caller's to close.
 */
bool h5press_try_plan(hid_t *file, const struct h5press_dataset *dataset,
                      const struct h5press_dataset_plan *plan, size_t most_chunks,
                      struct h5press_trial_sizes *sizes, struct h5press_error *error);
