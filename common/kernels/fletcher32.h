#pragma once

#include "common/util.h"

/* HDF5's Fletcher-32: big-endian 16-bit words, an odd last byte padded with zero. */
uint32_t h5press_fletcher32(const uint8_t *data, size_t bytes);
