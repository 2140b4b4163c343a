/* Room on disk for a dataset's values in other chunks, in a file that has no name. */
#pragma once

#include "tools/file/dataset.h"

/*
 * Makes an empty dataset of the source's type and shape, whose gaps read as the source's do. The
 * copy starts zeroed, and must be closed either way. Its file goes with it.
 */
bool h5press_scratch_copy_create(const char *folder, const struct h5press_dataset *source,
                                 const hsize_t *chunk, struct h5press_dataset *copy,
                                 struct h5press_error *error);
