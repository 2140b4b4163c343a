#include "common/kernels/shuffle.h"

#include "common/kernels/vector.h"

#if HAVE_VECTORS

/*
 * Within a 16-byte lane, `size` vectors hold 16 elements, and a byte's address has 4 bits of
 * element index and log2(size) bits of byte index. Zipping the first half of the vectors with the
 * second rotates that address left by one bit. So 4 rounds turn elements into planes, and
 * log2(size) rounds turn them back.
 */
ALWAYS_INLINE void zip_rounds(vu32 v[16], size_t size, int rounds)
{
#pragma GCC unroll 4
    for (int round = 0; round < rounds; round++) {
        vu32 zipped[16];
#pragma GCC unroll 8
        for (size_t j = 0; j < size / 2; j++) {
            zipped[2 * j] = vzip_low(v[j], v[j + size / 2]);
            zipped[2 * j + 1] = vzip_high(v[j], v[j + size / 2]);
        }
#pragma GCC unroll 16
        for (size_t j = 0; j < size; j++)
            v[j] = zipped[j];
    }
}

/* Returns the number of elements done. */
ALWAYS_INLINE size_t transpose_vectors(uint8_t *out, const uint8_t *in, size_t stride, size_t count,
                                       size_t size, bool to_planes)
{
    vu32 v[16];
    size_t i = 0;
    for (; to_planes && i + VEC_BYTES <= count; i += VEC_BYTES) {
#pragma GCC unroll 16
        for (size_t j = 0; j < size; j++)
            v[j] = vload_lanes(in + i * size + 16 * j, 16 * size);
        zip_rounds(v, size, 4);
#pragma GCC unroll 16
        for (size_t j = 0; j < size; j++)
            vstore(out + j * stride + i, v[j]);
    }
    for (; i + VEC_BYTES <= count; i += VEC_BYTES) {
#pragma GCC unroll 16
        for (size_t j = 0; j < size; j++)
            v[j] = vload(in + j * stride + i);
        zip_rounds(v, size, __builtin_ctzll(size));
#pragma GCC unroll 16
        for (size_t j = 0; j < size; j++)
            vstore_lanes(out + i * size + 16 * j, 16 * size, v[j]);
    }
    return i;
}

void THIS_SET(h5press_transpose)(uint8_t *out, const uint8_t *in, size_t stride, size_t count,
                                 size_t size, bool to_planes)
{
    size_t done = 0;
    if (size == 2)
        done = transpose_vectors(out, in, stride, count, 2, to_planes);
    else if (size == 4)
        done = transpose_vectors(out, in, stride, count, 4, to_planes);
    else if (size == 8)
        done = transpose_vectors(out, in, stride, count, 8, to_planes);
    else if (size == 16)
        done = transpose_vectors(out, in, stride, count, 16, to_planes);
    h5press_transpose_scalar(out + done * (to_planes ? 1 : size),
                             in + done * (to_planes ? size : 1), stride, count - done, size,
                             to_planes);
}

#else

void THIS_SET(h5press_transpose)(uint8_t *out, const uint8_t *in, size_t stride, size_t count,
                                 size_t size, bool to_planes)
{
    /* Tiles keep the elements in the first-level cache while every plane passes over them. */
    enum { TILE = 256 };
    size_t out_step = to_planes ? 1 : size;
    size_t in_step = to_planes ? size : 1;
    for (size_t first = 0; first < count; first += TILE) {
        size_t end = min_u64(first + TILE, count);
        for (size_t j = 0; j < size; j++) {
            uint8_t *to = out + (to_planes ? j * stride : j);
            const uint8_t *from = in + (to_planes ? j : j * stride);
            for (size_t i = first; i < end; i++)
                to[i * out_step] = from[i * in_step];
        }
    }
}

#endif
