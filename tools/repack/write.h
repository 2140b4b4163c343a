/* Creates the HDF5 file of an output, and has it filled. */
#pragma once

#include "tools/file/file_format.h"
#include "tools/repack/copy.h"
#include "tools/repack/output.h"

/* Makes a complete, closed copy, in place of what `output` held. `copy->to` is set here. */
bool h5press_write_copy(struct h5press_output *output, const char *destination,
                        struct h5press_copy *copy, struct h5press_file_space space,
                        struct h5press_error *error);
