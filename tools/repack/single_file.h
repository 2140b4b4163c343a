/* The driver for a file that is repacked alone. */
#pragma once

#include "tools/repack/repack.h"

/* Unless it succeeds, no file has changed. */
bool h5press_repack(const struct h5press_repack_request *given,
                    struct h5press_repack_result *result, struct h5press_error *error);
