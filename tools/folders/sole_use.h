/* Whether another program is using a file. */
#pragma once

#include "common/codec/error.h"

/*
 * Opens the file, and locks HDF5 out of it until the descriptor is closed. Returns -1 if another
 * program has it open, as far as the system tells. This process must not have it open either.
 */
int h5press_take_sole_use(const char *path, struct h5press_error *error);
