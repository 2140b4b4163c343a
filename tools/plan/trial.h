/* Compresses samples, to see what they take. A file in memory serves for every codec alike. */
#pragma once

#include "lib/rules/variable.h"
#include "tools/plan/dataset_plan.h"

/* Values to compress, as a dataset of their own. */
struct h5press_specimen {
    hid_t type;
    hid_t dcpl;
    int rank;
    const hsize_t *shape;
    const uint8_t *values;
    uint8_t *read_back; /* room for them, if they are to be decompressed too */
};

struct h5press_cost {
    uint64_t stored;
    double writing; /* seconds */
    double reading;
};

/*
 * Adds to the cost. Making a file costs more than a trial, so trials share *file: it starts as
 * H5I_INVALID_HID, is made on first use, and is the caller's to close.
 */
bool h5press_try_specimen(hid_t *file, const struct h5press_specimen *specimen,
                          struct h5press_cost *cost, struct h5press_error *error);

/*
 * Adds to *stored what one chunk takes with gzip. It calls the codecs directly: by way of HDF5, a
 * trial costs more than a small dataset takes to copy.
 */
bool h5press_try_gzip(const uint8_t *values, size_t bytes, size_t element_size, int level,
                      bool shuffles, uint64_t *stored, struct h5press_error *error);

/* Bytes that a sample takes. Both are 0 if nothing is written, or no chunk is cheap to read. */
struct h5press_trial_sizes {
    uint64_t raw;
    uint64_t stored; /* with the plan's codec and rounding */
};

/* Samples up to `most_chunks`, spread evenly from the first. All are held in memory at once. */
bool h5press_try_plan(hid_t *file, const struct h5press_dataset *dataset,
                      const struct h5press_variable *variable,
                      const struct h5press_dataset_plan *plan, size_t most_chunks,
                      struct h5press_trial_sizes *sizes, struct h5press_error *error);
