/*
 * The LZF format. A stream is a run of tokens, with no header. The top three bits of a token's
 * first byte are 0 for literal bytes, which it counts, and otherwise give the length of a match.
 */
#pragma once

#include "common/codec/filter.h"

enum {
    LZF_MAX_LITERALS = 32,
    LZF_MAX_RATIO = 88, /* 3 bytes hold a match of 264 */
};

/* The descriptor's decode() and measure(). */
enum h5press_outcome h5press_lzf_decode(const struct h5press_call *call, const uint8_t *in,
                                        size_t size, uint8_t *out, size_t *out_size);
bool h5press_lzf_measure(const struct h5press_call *call, const uint8_t *in, size_t size,
                         uint64_t *decoded);
