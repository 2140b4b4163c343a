/* Room on disk for a dataset's values in other chunks, in a file that has no name. */
#pragma once

#include "tools/file/dataset.h"

struct h5press_scratch_copy {
    hid_t file;
    struct h5press_dataset dataset;
};

#define SCOPED_SCRATCH_COPY                                                                        \
    __attribute__((cleanup(h5press_scratch_copy_close))) struct h5press_scratch_copy

/*
 * Makes an empty dataset of the source's type and shape, whose gaps read as the source's do. The
 * copy starts zeroed, and must be closed either way.
 */
bool h5press_scratch_copy_create(const char *folder, const struct h5press_dataset *source,
                                 const hsize_t *chunk, struct h5press_scratch_copy *copy,
                                 struct h5press_error *error);
void h5press_scratch_copy_close(struct h5press_scratch_copy *copy);
