/* Whether another program is using a file. */
#pragma once

#include "common/codec/error.h"

/* Fails if the file has the lock or the mark that HDF5 puts on one that it has open. */
bool h5press_check_unlocked(const char *path, struct h5press_error *error);

/*
 * Opens the file, and locks HDF5 out of it until the descriptor is closed. Returns -1 if another
 * program has it open, as far as the system tells. This process must not have it open either.
 */
int h5press_take_sole_use(const char *path, struct h5press_error *error);
