#include "common/kernels/shuffle.h"

void h5press_shuffle_elements(uint8_t *planes, size_t stride, const uint8_t *elements, size_t count,
                              size_t size)
{
    KERNEL(h5press_transpose)(planes, elements, stride, count, size, true);
}

void h5press_unshuffle_elements(uint8_t *elements, const uint8_t *planes, size_t stride,
                                size_t count, size_t size)
{
    KERNEL(h5press_transpose)(elements, planes, stride, count, size, false);
}

static void transpose_buffer(uint8_t *out, const uint8_t *in, size_t bytes, size_t size,
                             bool to_planes)
{
    size_t count = size > 1 ? bytes / size : 0;
    KERNEL(h5press_transpose)(out, in, count, count, size, to_planes);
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
