#pragma once

#include "common/kernels/kernel.h"

DECLARE_KERNEL(uint32_t, h5press_fletcher32, (const uint8_t *data, size_t bytes))

/* HDF5's Fletcher-32: big-endian 16-bit words, an odd last byte padded with zero. */
static inline uint32_t h5press_fletcher32(const uint8_t *data, size_t bytes)
{
    return KERNEL(h5press_fletcher32)(data, bytes);
}
