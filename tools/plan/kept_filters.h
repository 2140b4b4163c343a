/* The copy of a dataset gets the filters of the original: by --codec keep, or as the best. */
#pragma once

#include "tools/file/dataset.h"

struct h5press_kept_filters {
    bool is_chosen;
    bool any;
    bool need_plugin;
    bool may_lose; /* encoding the values again may change them */
};

struct h5press_kept_filters h5press_keep_filters(const struct h5press_dataset *dataset);

/* Appends the dataset's filters, with their flags and values, to `dcpl`. */
bool h5press_copy_filters(const struct h5press_dataset *dataset, hid_t dcpl,
                          struct h5press_error *error);

/* Whether a stored chunk of one dataset, which has filters, means the same in the other. */
bool h5press_chunks_are_alike(const struct h5press_dataset *a, const struct h5press_dataset *b);

/* Whether that will hold for a copy with the same chunks. *trial_file is as for a trial. */
bool h5press_copy_would_be_alike(hid_t *trial_file, const struct h5press_dataset *dataset);
