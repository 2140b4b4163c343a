/* Byte shuffle: byte j of element i goes to plane j, position i. Buffers must not overlap. */
#pragma once

#include "common/kernels/kernel.h"

/* `count` elements of `size` bytes to or from planes that start `stride` bytes apart. */
void h5press_shuffle_elements(uint8_t *planes, size_t stride, const uint8_t *elements, size_t count,
                              size_t size);
void h5press_unshuffle_elements(uint8_t *elements, const uint8_t *planes, size_t stride,
                                size_t count, size_t size);

/* A whole buffer, as HDF5's filter 2 does it: bytes past the last whole element are copied. */
void h5press_shuffle(uint8_t *out, const uint8_t *in, size_t bytes, size_t size);
void h5press_unshuffle(uint8_t *out, const uint8_t *in, size_t bytes, size_t size);

/* The kernel of all four. `in` is the elements when `to_planes`, and otherwise the planes. */
DECLARE_KERNEL(void, h5press_transpose,
               (uint8_t * out, const uint8_t *in, size_t stride, size_t count, size_t size,
                bool to_planes))
