/*
 * Bit shuffle: bit k of byte j of element i goes to row 8j + k. There it is bit i % 8 of
 * byte i / 8. Bit 0 is the least significant.
 */
#pragma once

#include "common/kernels/kernel.h"

/* Elements are shuffled in groups of this many, each of which gives one byte to every row. */
enum { H5PRESS_BIT_GROUP = 8 };

/*
 * `count` elements of `size` bytes to or from rows. `count` is a multiple of H5PRESS_BIT_GROUP.
 * `scratch` holds count * (size + 1) bytes. Buffers must not overlap.
 */
void h5press_shuffle_bits(uint8_t *rows, const uint8_t *elements, size_t count, size_t size,
                          uint8_t *scratch);
void h5press_unshuffle_bits(uint8_t *elements, const uint8_t *rows, size_t count, size_t size,
                            uint8_t *scratch);

/*
 * The kernel of both, and its own inverse. Of eight rows that start `stride` bytes apart, it moves
 * bit k of row m to bit m of row k, in each of the first `length` bytes.
 */
DECLARE_KERNEL(void, h5press_transpose_bits,
               (uint8_t * out, const uint8_t *in, size_t stride, size_t length))
