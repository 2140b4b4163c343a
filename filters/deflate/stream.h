/* zlib streams (RFC 1950), written and read with libdeflate. */
#pragma once

#include "common/codec/filter.h"

enum {
    H5PRESS_DEFLATE_MAX_LEVEL = 12,
    H5PRESS_DEFLATE_MAX_RATIO = 1032, /* a match of 258 bytes costs 2 bits */
};

/* These have the contracts of the descriptor's functions. `level` is on zlib's scale. */
size_t h5press_deflate_bound(size_t size);
bool h5press_deflate_encode(const struct h5press_call *call, unsigned level, const uint8_t *in,
                            size_t size, uint8_t *out, size_t *out_size);
enum h5press_outcome h5press_deflate_decode(const struct h5press_call *call, const uint8_t *in,
                                            size_t size, uint8_t *out, size_t *out_size);
bool h5press_deflate_measure(const struct h5press_call *call, const uint8_t *in, size_t size,
                             uint64_t *decoded);
