/*
 * A bit shuffle is three transpositions, none of which moves a bit sideways out of its byte. A byte
 * shuffle makes planes. A second deals each plane's bytes out to eight rows, so that the bytes of a
 * group lie one above the other. Then each such column is a square of 8 by 8 bits, and a vector
 * transposes as many squares at once as it has bytes.
 */
#include "common/kernels/bit_shuffle.h"

#include "common/kernels/shuffle.h"

void h5press_shuffle_bits(uint8_t *rows, const uint8_t *elements, size_t count, size_t size,
                          uint8_t *scratch)
{
    size_t groups = count / H5PRESS_BIT_GROUP;
    uint8_t *columns = scratch + count * size;
    const uint8_t *planes = size == 1 ? elements : scratch;
    if (size > 1)
        h5press_shuffle_elements(scratch, count, elements, count, size);
    for (size_t j = 0; j < size; j++) {
        h5press_shuffle_elements(columns, groups, planes + j * count, groups, H5PRESS_BIT_GROUP);
        KERNEL(h5press_transpose_bits)(rows + j * count, columns, groups, groups);
    }
}

void h5press_unshuffle_bits(uint8_t *elements, const uint8_t *rows, size_t count, size_t size,
                            uint8_t *scratch)
{
    size_t groups = count / H5PRESS_BIT_GROUP;
    uint8_t *columns = scratch + count * size;
    uint8_t *planes = size == 1 ? elements : scratch;
    for (size_t j = 0; j < size; j++) {
        KERNEL(h5press_transpose_bits)(columns, rows + j * count, groups, groups);
        h5press_unshuffle_elements(planes + j * count, columns, groups, groups, H5PRESS_BIT_GROUP);
    }
    if (size > 1)
        h5press_unshuffle_elements(elements, planes, count, count, size);
}
