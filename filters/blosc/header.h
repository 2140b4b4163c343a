/* Checks a Blosc chunk's header before c-blosc, which allocates as the header says, sees it. */
#pragma once

#include "common/codec/filter.h"

/* Gives the decoded size, if the header agrees with itself and with the `size` stored bytes. */
bool h5press_blosc_check_header(const uint8_t *in, size_t size, size_t *decoded,
                                struct h5press_error *error);
