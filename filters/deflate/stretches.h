/* The compressor that treats each stretch of a chunk as its bytes deserve. */
#pragma once

#include "common/codec/filter.h"

struct h5press_deflate_effort {
    unsigned tolerance; /* a slower method must save this many thousandths of the output */
    bool is_thorough;   /* compare more than one candidate for each match */
};

/*
 * Writes raw deflate blocks, the last one final, for 1 to H5PRESS_MAX_CHUNK bytes. `out` has the
 * room of h5press_deflate_bound(), less zlib's header. Returns their length, or 0 if memory ran
 * out. The result depends on the input and the effort alone.
 */
size_t h5press_deflate_stretches(const struct h5press_call *call,
                                 struct h5press_deflate_effort effort, const uint8_t *in,
                                 size_t size, uint8_t *out);

/* The length of the stretches of noise that the input begins with. At least one byte is left. */
size_t h5press_deflate_noisy_stretches(unsigned tolerance, const uint8_t *in, size_t size);
