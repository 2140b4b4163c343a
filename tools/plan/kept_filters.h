/* --codec keep: the copy of a dataset gets the filters of the original. */
#pragma once

#include "tools/file/dataset.h"

struct h5press_kept_filters {
    bool is_asked;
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
