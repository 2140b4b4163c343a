/*
 * A square of 8 by 8 bits is transposed by exchanging its two off-diagonal quarters, then doing the
 * same within each quarter, and then within each quarter of those. Here a square's rows are the
 * bytes at one position of eight strips, so every operation serves a whole strip of squares.
 */
#include "common/kernels/bit_shuffle.h"

#include "common/kernels/vector.h"

#if HAVE_VECTORS
typedef vu64 strip;
#else
typedef uint64_t strip;
#endif

enum { ROWS = 8 };

/* `low_bits` marks, in each byte, the lower `width` bits of every 2 * `width`. */
ALWAYS_INLINE void exchange_quarters(strip rows[ROWS], unsigned width, uint64_t low_bits)
{
#pragma GCC unroll 8
    for (unsigned m = 0; m < ROWS; m++) {
        if (m & width)
            continue;
        strip difference = ((rows[m] >> width) ^ rows[m + width]) & low_bits;
        rows[m] ^= difference << width;
        rows[m + width] ^= difference;
    }
}

/* `bytes` is at most the size of a strip. */
ALWAYS_INLINE void transpose_strips(uint8_t *out, const uint8_t *in, size_t stride, size_t bytes)
{
    strip rows[ROWS];
#pragma GCC unroll 8
    for (size_t m = 0; m < ROWS; m++) {
        strip row = {0};
        memcpy(&row, in + m * stride, bytes);
        rows[m] = row;
    }
    exchange_quarters(rows, 4, UINT64_C(0x0F0F0F0F0F0F0F0F));
    exchange_quarters(rows, 2, UINT64_C(0x3333333333333333));
    exchange_quarters(rows, 1, UINT64_C(0x5555555555555555));
#pragma GCC unroll 8
    for (size_t m = 0; m < ROWS; m++) {
        strip row = rows[m];
        memcpy(out + m * stride, &row, bytes);
    }
}

void THIS_SET(h5press_transpose_bits)(uint8_t *out, const uint8_t *in, size_t stride, size_t length)
{
    size_t i = 0;
    for (; i + sizeof(strip) <= length; i += sizeof(strip))
        transpose_strips(out + i, in + i, stride, sizeof(strip));
#if HAVE_VECTORS
    if (i < length)
        h5press_transpose_bits_scalar(out + i, in + i, stride, length - i);
#else
    for (; i < length; i++)
        transpose_strips(out + i, in + i, stride, 1);
#endif
}
