#pragma once

#include "common/kernels/kernel.h"

/* Reverses the bytes of each of `count` elements of 1 to 8 bytes, in place. */
DECLARE_KERNEL(void, h5press_swap_bytes, (uint8_t * data, size_t count, size_t size))
