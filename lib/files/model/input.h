/* Opens a file that the user named, or says why that cannot be done. */
#pragma once

#include "lib/files/model/h5.h"

/*
 * Opens read-only; a netCDF-3 file as its skeleton (classic/classic.h). The error says what the
 * file is or what state it is in, and what to do.
 */
hid_t h5press_open_input(const char *path, struct h5press_error *error);
void h5press_close_input(hid_t file);
