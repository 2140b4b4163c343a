/* Whether the file that has an output's name is in use, and who may then read the result. */
#pragma once

#include "common/codec/error.h"

#include <sys/stat.h>

/* Fails if the file has the lock or the mark that HDF5 puts on one that it has open. */
bool h5press_check_unlocked(const char *path, struct h5press_error *error);

/*
 * Gives the open file `usual_mode`, less the rights of those who cannot read the input. If the
 * input's group decides who can, the file gets that group where the system allows.
 */
void h5press_restrict_like(int descriptor, const struct stat *input, mode_t usual_mode);

/* Gives the open file the mode of the one that it replaces, and its owner and group if allowed. */
void h5press_inherit_rights(int descriptor, const struct stat *replaced);
