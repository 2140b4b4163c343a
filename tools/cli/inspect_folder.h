/* inspect, when it is given a folder. */
#pragma once

#include "tools/cli/print.h"

/* `describe` gives one file's report, or NULL with the error set. Returns the exit code. */
int inspect_folder(const char *root, size_t block_size, bool json,
                   json_t *(*describe)(const char *path, size_t block_size,
                                       struct h5press_error *error));
