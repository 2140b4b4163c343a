#pragma once

#include "lib/files/model/h5.h"

/* Opens read-only. For a file that is not HDF5, the error says what it is. */
hid_t h5press_open_input(const char *path, struct h5press_error *error);
