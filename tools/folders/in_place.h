/* The drivers of repack --in-place. The calling process must have one thread. */
#pragma once

#include "tools/folders/repack_steps.h"

/* As h5press_repack_folder(), where the request's input and output are one folder. */
bool h5press_repack_folder_in_place(struct h5press_folder_repack *folder,
                                    struct h5press_error *error);

/* For a file alone, or the one that a symbolic link leads to. Returns as h5press_replace(). */
enum h5press_status h5press_repack_in_place(const struct h5press_repack_request *given,
                                            struct h5press_repack_result *result,
                                            struct h5press_error *reason);
