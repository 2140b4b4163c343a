#include "common/codec/element.h"

#include "common/ieee.h"
#include "common/kernels/shuffle.h"
#include "common/kernels/swap.h"

/* The fields of the type word. */
enum {
    TYPE_KIND = 3,
    TYPE_BIG_ENDIAN = 1 << 2,
    TYPE_SHUFFLED = 1 << 3,
    TYPE_HAS_FILL = 1 << 4,
    TYPE_RESERVED = 7 << 5,
    TYPE_SIZE_SHIFT = 8,
};

void h5press_element_pack(const struct h5press_element *element, unsigned *values)
{
    unsigned type = (unsigned)element->kind | (unsigned)element->size << TYPE_SIZE_SHIFT;
    if (element->big_endian)
        type |= TYPE_BIG_ENDIAN;
    if (element->shuffled)
        type |= TYPE_SHUFFLED;
    if (element->has_fill)
        type |= TYPE_HAS_FILL;
    values[0] = type;
    values[1] = (uint32_t)element->fill;
    values[2] = (uint32_t)(element->fill >> 32);
}

bool h5press_element_unpack(struct h5press_element *element, const unsigned *values)
{
    unsigned type = values[0];
    *element = (struct h5press_element){
        .kind = (enum h5press_kind)(type & TYPE_KIND),
        .big_endian = type & TYPE_BIG_ENDIAN,
        .shuffled = type & TYPE_SHUFFLED,
        .has_fill = type & TYPE_HAS_FILL,
        .size = type >> TYPE_SIZE_SHIFT,
        .fill = values[1] | (uint64_t)values[2] << 32,
    };
    return !(type & TYPE_RESERVED) && h5press_element_is_valid(element);
}

void h5press_element_set_fill(struct h5press_element *element, const void *fill)
{
    size_t size = element->size;
    uint64_t bits = element->big_endian ? load_be(fill, size) : load_le(fill, size);
    element->has_fill = (element->kind == H5PRESS_FLOAT ? ieee_magnitude(bits, size) : bits) != 0;
    element->fill = element->has_fill ? bits : 0;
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

void h5press_elements_load(const struct h5press_element *element, const uint8_t *buffer,
                           size_t bytes, size_t first, size_t count, uint8_t *native)
{
    size_t size = element->size;
    if (element->shuffled)
        h5press_unshuffle_elements(native, buffer + first, bytes / size, count, size);
    else
        memcpy(native, buffer + first * size, count * size);
    if (element->big_endian != HOST_IS_BIG_ENDIAN)
        KERNEL(h5press_swap_bytes)(native, count, size);
}

void h5press_elements_store(const struct h5press_element *element, uint8_t *buffer, size_t bytes,
                            size_t first, size_t count, uint8_t *native)
{
    size_t size = element->size;
    if (element->big_endian != HOST_IS_BIG_ENDIAN)
        KERNEL(h5press_swap_bytes)(native, count, size);
    if (element->shuffled)
        h5press_shuffle_elements(buffer + first, bytes / size, native, count, size);
    else
        memcpy(buffer + first * size, native, count * size);
}
