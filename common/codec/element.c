#include "common/codec/element.h"

#include "common/kernels/shuffle.h"
#include "common/kernels/simd.h"

void h5press_element_pack(const struct h5press_element *element, unsigned *values)
{
    values[0] = (unsigned)element->kind | (unsigned)element->big_endian << 2 |
                (unsigned)element->shuffled << 3 | (unsigned)element->has_fill << 4 |
                (unsigned)element->size << 8;
    values[1] = (uint32_t)element->fill;
    values[2] = (uint32_t)(element->fill >> 32);
}

bool h5press_element_unpack(struct h5press_element *element, const unsigned *values)
{
    *element = (struct h5press_element){
        .kind = (enum h5press_kind)(values[0] & 3),
        .big_endian = values[0] >> 2 & 1,
        .shuffled = values[0] >> 3 & 1,
        .has_fill = values[0] >> 4 & 1,
        .size = values[0] >> 8,
        .fill = values[1] | (uint64_t)values[2] << 32,
    };
    return !(values[0] & 0xE0) && h5press_element_is_valid(element);
}

bool h5press_element_is_valid(const struct h5press_element *element)
{
    size_t size = element->size;
    if (size == 0 || size > H5PRESS_MAX_ELEMENT_SIZE || bit_length(element->fill) > 8 * size)
        return false;
    if (element->kind == H5PRESS_FLOAT)
        return size == 4 || size == 8;
    return element->kind == H5PRESS_OPAQUE || size <= 8;
}

ALWAYS_INLINE void swap_each(uint8_t *data, size_t count, size_t size)
{
    for (size_t i = 0; i < count; i++)
        store_le(data + i * size, load_be(data + i * size, size), size);
}

static void swap_scalar(uint8_t *data, size_t count, size_t size)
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

#if H5PRESS_HAVE_SIMD
SIMD static void swap_simd(uint8_t *data, size_t count, size_t size)
{
    size_t done = 0;
    bool even = size == 2 || size == 4 || size == 8;
    for (; even && done + VEC_BYTES <= count * size; done += VEC_BYTES) {
        vu32 v = vload(data + done);
        v = (vu32)((vu16)v << 8 | (vu16)v >> 8);
        if (size >= 4)
            v = v << 16 | v >> 16;
        if (size == 8)
            v = (vu32)((vu64)v << 32 | (vu64)v >> 32);
        vstore(data + done, v);
    }
    swap_scalar(data + done, count - done / size, size);
}
#endif

void h5press_elements_load(const struct h5press_element *element, const uint8_t *buffer,
                           size_t bytes, size_t first, size_t count, uint8_t *native)
{
    size_t size = element->size;
    if (element->shuffled)
        h5press_unshuffle_elements(native, buffer + first, bytes / size, count, size);
    else
        memcpy(native, buffer + first * size, count * size);
    if (element->big_endian != HOST_IS_BIG_ENDIAN)
        H5PRESS_KERNEL(swap)(native, count, size);
}

void h5press_elements_store(const struct h5press_element *element, uint8_t *buffer, size_t bytes,
                            size_t first, size_t count, uint8_t *native)
{
    size_t size = element->size;
    if (element->big_endian != HOST_IS_BIG_ENDIAN)
        H5PRESS_KERNEL(swap)(native, count, size);
    if (element->shuffled)
        h5press_shuffle_elements(buffer + first, bytes / size, native, count, size);
    else
        memcpy(buffer + first * size, native, count * size);
}
