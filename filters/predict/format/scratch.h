#pragma once

#include "common/codec/filter.h"
#include "filters/predict/format/header.h"

/*
 * Scratch for decoding. What a chunk needs depends on the encoder's choices, so this asks for
 * enough for any chunk of its size, where that can be retained: later ones then allocate nothing.
 */
static inline uint8_t *h5press_decode_scratch(const struct h5press_call *call,
                                              const struct header *header, size_t needed)
{
    size_t ample = header->bytes + min_u64(header->bytes, MIB) * 7 / 8 + 192 * KIB;
    return h5press_scratch(call->workspace, H5PRESS_AREA_CODEC,
                           max_u64(needed, ample <= H5PRESS_MAX_RETAINED ? ample : 0), call->error);
}
