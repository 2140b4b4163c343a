#include "common/kernels/shuffle.h"

#include "common/kernels/simd.h"

/* One kernel serves both directions: `in` is the elements when `to_planes`, otherwise the planes.
 */
static void transpose_scalar(uint8_t *out, const uint8_t *in, size_t stride, size_t count,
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

#if H5PRESS_HAVE_SIMD

/*
 * Within a 16-byte lane, `size` vectors hold 16 elements, and a byte's address has 4 bits of
 * element index and log2(size) bits of byte index. Zipping the first half of the vectors with the
 * second rotates that address left by one bit. So 4 rounds turn elements into planes, and
 * log2(size) rounds turn them back.
 */
SIMD_INLINE void zip_rounds(vu32 v[16], size_t size, int rounds)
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
SIMD_INLINE size_t transpose_vectors(uint8_t *out, const uint8_t *in, size_t stride, size_t count,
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

SIMD static void transpose_simd(uint8_t *out, const uint8_t *in, size_t stride, size_t count,
                                size_t size, bool to_planes)
{
    size_t done = size == 2    ? transpose_vectors(out, in, stride, count, 2, to_planes)
                  : size == 4  ? transpose_vectors(out, in, stride, count, 4, to_planes)
                  : size == 8  ? transpose_vectors(out, in, stride, count, 8, to_planes)
                  : size == 16 ? transpose_vectors(out, in, stride, count, 16, to_planes)
                               : 0;
    transpose_scalar(out + done * (to_planes ? 1 : size), in + done * (to_planes ? size : 1),
                     stride, count - done, size, to_planes);
}

#endif

void h5press_shuffle_elements(uint8_t *planes, size_t stride, const uint8_t *elements, size_t count,
                              size_t size)
{
    H5PRESS_KERNEL(transpose)(planes, elements, stride, count, size, true);
}

void h5press_unshuffle_elements(uint8_t *elements, const uint8_t *planes, size_t stride,
                                size_t count, size_t size)
{
    H5PRESS_KERNEL(transpose)(elements, planes, stride, count, size, false);
}

static void transpose_buffer(uint8_t *out, const uint8_t *in, size_t bytes, size_t size,
                             bool to_planes)
{
    size_t count = size > 1 ? bytes / size : 0;
    H5PRESS_KERNEL(transpose)(out, in, count, count, size, to_planes);
    memcpy(out + count * size, in + count * size, bytes - count * size);
}

void h5press_shuffle(uint8_t *out, const uint8_t *in, size_t bytes, size_t size)
{
    transpose_buffer(out, in, bytes, size, true);
}

void h5press_unshuffle(uint8_t *out, const uint8_t *in, size_t bytes, size_t size)
{
    transpose_buffer(out, in, bytes, size, false);
}
