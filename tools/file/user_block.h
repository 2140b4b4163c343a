/* The user block: bytes at the start of a file, which HDF5 leaves to other programs. */
#pragma once

#include "tools/file/h5.h"

#include <stdio.h>

/* Its size in bytes; 0 if there is none. */
uint64_t h5press_user_block_of(hid_t file);

/* An open HDF5 file as plain bytes, to be closed by the caller. NULL on failure. */
FILE *h5press_open_bytes(hid_t file);
