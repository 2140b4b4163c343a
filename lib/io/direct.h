/* The path that runs the filters on h5press's own threads. */
#pragma once

#include "lib/io/request.h"

/* Moves the box by direct chunk I/O, with the filters on up to `threads` threads. */
bool h5press_transfer_directly(const struct h5press_transfer *transfer, unsigned threads,
                               struct h5press_error *error);
