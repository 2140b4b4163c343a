/* Comparing bytes 32 at a time, for *_kernel.c files. */
#pragma once

#include "common/kernels/vector.h"
#include "filters/deflate/tokens.h"

enum { SPAN = 32 };

/* Bit i says whether a[i] equals b[i], for SPAN bytes. */
ALWAYS_INLINE uint32_t equal_bytes(const uint8_t *a, const uint8_t *b)
{
    uint32_t equal = 0;
#if HAVE_VECTORS
    for (size_t i = 0; i < SPAN; i += VEC_BYTES)
        equal |= vbyte_bits((vu32)((vu8)vload(a + i) == (vu8)vload(b + i))) << i;
#else
    for (size_t i = 0; i < SPAN; i++)
        equal |= (uint32_t)(a[i] == b[i]) << i;
#endif
    return equal;
}

/* How many of 8 bytes agree before the first that differs. */
ALWAYS_INLINE uint32_t agreement_in_word(const uint8_t *a, const uint8_t *b)
{
    uint64_t difference = load_le(a, 8) ^ load_le(b, 8);
    return difference ? (uint32_t)__builtin_ctzll(difference) / 8 : 8;
}

/* The same for SPAN bytes. */
ALWAYS_INLINE uint32_t agreement_in_span(const uint8_t *a, const uint8_t *b)
{
#if HAVE_VECTORS
    return (uint32_t)__builtin_ctzll(~(uint64_t)equal_bytes(a, b));
#else
    uint32_t length = 0;
    for (uint32_t more = 8; more == 8 && length < SPAN; length += more)
        more = agreement_in_word(a + length, b + length);
    return length;
#endif
}

ALWAYS_INLINE bool spans_are_equal(const uint8_t *a, const uint8_t *b)
{
#if HAVE_VECTORS
    return equal_bytes(a, b) == UINT32_MAX;
#else
    return memcmp(a, b, SPAN) == 0;
#endif
}

/* The length of the match at `at`. Reads nothing from `limit` on. */
ALWAYS_INLINE uint32_t match_length(const uint8_t *at, size_t distance, const uint8_t *limit)
{
    const uint8_t *earlier = at - distance;
    size_t left = (size_t)(limit - at);
    uint32_t length = 0;
    if (left >= MAX_MATCH) {
#pragma GCC unroll 8
        for (; length + SPAN <= MAX_MATCH; length += SPAN)
            if (!spans_are_equal(at + length, earlier + length))
                return length + agreement_in_span(at + length, earlier + length);
    }
    while (length < min_u64(left, MAX_MATCH) && at[length] == earlier[length])
        length++;
    return length;
}

/* The place before which `reach` bytes can be read, or the stretch's end if that comes first. */
ALWAYS_INLINE size_t readable_end(size_t end, size_t chunk_size, size_t reach)
{
    return min_u64(end, chunk_size - min_u64(chunk_size, reach));
}
