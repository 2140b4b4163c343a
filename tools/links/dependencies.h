/* The other files that a file's virtual datasets, external storage and external links lead to. */
#pragma once

#include "tools/base/paths.h"
#include "tools/base/texts.h"
#include "tools/file/dataset.h"
#include "tools/file/inventory.h"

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

/*
 * Fails if `output` is one of those files, or would be found in place of one. Adds a warning for
 * each dataset or link that finds a file from the input, but will not from the output.
 */
bool h5press_check_dependencies(const struct h5press_inventory *inventory, const char *input,
                                const char *output, struct h5press_texts *warnings,
                                struct h5press_error *error);
