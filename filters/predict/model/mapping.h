/*
 * Elements to integers and back. All arrays here are padded to whole blocks of 32, and hold
 * lanes: integers of 4 bytes, or of 8 for elements wider than 4.
 */
#pragma once

#include "common/kernels/kernel.h"
#include "filters/predict/format/header.h"

/* Whether each lane is its own integer. */
static inline bool is_identity(const struct mapping *mapping)
{
    return mapping->kind == MAP_INTEGER && mapping->shift == 0;
}

/* A mapping as the encoder applies it. */
struct mapper {
    struct mapping mapping;
    size_t lane;
    bool has_masked; /* one value, such as the fill, is made an exception wherever it occurs */
    uint64_t masked;
};

/*
 * Maps whole blocks. Bit i of exceptions[b] is set if element i of block b is masked, is not
 * finite, or does not come back exactly; its integer is then arbitrary. `corrections` is written
 * only for a corrected mapping. Returns whether there is any exception.
 */
DECLARE_KERNEL(bool, h5press_map,
               (const struct mapper *mapper, const uint8_t *values, size_t blocks,
                uint8_t *integers, uint8_t *corrections, uint32_t *exceptions))
static inline bool h5press_map(const struct mapper *mapper, const uint8_t *values, size_t blocks,
                               uint8_t *integers, uint8_t *corrections, uint32_t *exceptions)
{
    return KERNEL(h5press_map)(mapper, values, blocks, integers, corrections, exceptions);
}

/* The inverse. `values` may be `integers`. */
DECLARE_KERNEL(void, h5press_unmap,
               (const struct mapping *mapping, size_t lane, const uint8_t *integers,
                const uint8_t *corrections, size_t blocks, uint8_t *values))
static inline void h5press_unmap(const struct mapping *mapping, size_t lane,
                                 const uint8_t *integers, const uint8_t *corrections, size_t blocks,
                                 uint8_t *values)
{
    KERNEL(h5press_unmap)(mapping, lane, integers, corrections, blocks, values);
}

/* Integer elements that are narrower than their lane, to lanes and back. */
DECLARE_KERNEL(void, h5press_widen,
               (const struct h5press_element *element, const uint8_t *restrict narrow, size_t count,
                uint8_t *restrict lanes))
static inline void h5press_widen(const struct h5press_element *element,
                                 const uint8_t *restrict narrow, size_t count,
                                 uint8_t *restrict lanes)
{
    KERNEL(h5press_widen)(element, narrow, count, lanes);
}

DECLARE_KERNEL(void, h5press_narrow,
               (const struct h5press_element *element, const uint8_t *restrict lanes, size_t count,
                uint8_t *restrict narrow))
static inline void h5press_narrow(const struct h5press_element *element,
                                  const uint8_t *restrict lanes, size_t count,
                                  uint8_t *restrict narrow)
{
    KERNEL(h5press_narrow)(element, lanes, count, narrow);
}

/* Lane `i` of an array. Spelling out both sizes spares a call to memcpy(). */
static inline uint64_t load_lane(const uint8_t *lanes, size_t i, size_t lane)
{
    return lane == 4 ? load_native(lanes + 4 * i, 4) : load_native(lanes + 8 * i, 8);
}

static inline void store_lane(uint8_t *lanes, size_t i, uint64_t value, size_t lane)
{
    if (lane == 4)
        store_native(lanes + 4 * i, value, 4);
    else
        store_native(lanes + 8 * i, value, 8);
}

/* The lanes that fill up the last block. */
static inline size_t block_padding(size_t count)
{
    return (BLOCK - count % BLOCK) % BLOCK;
}

/* The low `size` bytes of `bits` as a two's complement number. */
static inline int64_t sign_extend(uint64_t bits, size_t size)
{
    return (int64_t)(bits << (64 - 8 * size)) >> (64 - 8 * size);
}
