/* Where a virtual or external dataset says that its values are. */
#pragma once

#include "tools/file/dataset.h"

#include <limits.h>

/* One place where a virtual or external dataset has its values. Unused bytes are zero. */
struct h5press_place {
    char file[PATH_MAX];
    char dataset[PATH_MAX];
    off_t offset;
    hsize_t size;
};

size_t h5press_count_places(const struct h5press_dataset *dataset);
struct h5press_place h5press_place(const struct h5press_dataset *dataset, size_t index);
