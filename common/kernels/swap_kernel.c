#include "common/kernels/swap.h"

#include "common/kernels/vector.h"

#if HAVE_VECTORS

void THIS_SET(h5press_swap_bytes)(uint8_t *data, size_t count, size_t size)
{
    size_t done = 0;
    bool divides_vector = size == 2 || size == 4 || size == 8;
    for (; divides_vector && done + VEC_BYTES <= count * size; done += VEC_BYTES) {
        vu32 v = vload(data + done);
        v = (vu32)((vu16)v << 8 | (vu16)v >> 8);
        if (size >= 4)
            v = v << 16 | v >> 16;
        if (size == 8)
            v = (vu32)((vu64)v << 32 | (vu64)v >> 32);
        vstore(data + done, v);
    }
    h5press_swap_bytes_scalar(data + done, count - done / size, size);
}

#else

ALWAYS_INLINE void swap_each(uint8_t *data, size_t count, size_t size)
{
    for (size_t i = 0; i < count; i++)
        store_le(data + i * size, load_be(data + i * size, size), size);
}

void THIS_SET(h5press_swap_bytes)(uint8_t *data, size_t count, size_t size)
{
    if (size == 2)
        swap_each(data, count, 2);
    else if (size == 4)
        swap_each(data, count, 4);
    else if (size == 8)
        swap_each(data, count, 8);
    else
        swap_each(data, count, size);
}

#endif
