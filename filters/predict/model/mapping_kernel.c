/*
 * A mapping turns each element into an integer that is cheap to predict: an integer or a float's
 * bits without their constant low zeros, or a float's count of steps on a grid. The encoder maps
 * each integer back, as the decoder will, and whatever does not return exactly is an exception.
 *
 * A float's sign is folded in by one's complement: magnitude m becomes m or -m - 1. That keeps the
 * order, and gives -0 an integer of its own, which rounded fields near zero are full of.
 */
#include "filters/predict/model/mapping.h"

#include "common/ieee.h"
#include "common/kernels/vector.h"

#include <math.h>

/* Grid magnitudes are below this: what the vector units convert in one step. */
static inline uint64_t grid_limit(size_t lane)
{
    return lane == 4 ? UINT64_C(1) << 31 : UINT64_C(1) << 52;
}

/* The encoder keeps to half of that, so that rounding up cannot reach it. */
static inline double encoder_limit(size_t lane)
{
    return (double)grid_limit(lane) / 2;
}

/* What the encoder multiplies by to find the grid point. Any error in it is caught by checking. */
static uint64_t inverse_step(const struct mapping *mapping, size_t lane)
{
    return mapping->kind == MAP_MULTIPLY ? ieee_bits(1 / ieee_value(mapping->factor, lane), lane)
                                         : mapping->factor;
}

#if HAVE_VECTORS

/* Calls `kernel(lane, kind, ...)` with both as constants. */
#define SPECIALISE_KIND(kernel, lane, kind, ...)                                                   \
    ((kind) == MAP_INTEGER    ? kernel(lane, MAP_INTEGER, __VA_ARGS__)                             \
     : (kind) == MAP_BITS     ? kernel(lane, MAP_BITS, __VA_ARGS__)                                \
     : (kind) == MAP_MULTIPLY ? kernel(lane, MAP_MULTIPLY, __VA_ARGS__)                            \
                              : kernel(lane, MAP_DIVIDE, __VA_ARGS__))
#define SPECIALISE(kernel, lane, ...)                                                              \
    ((lane) == 4 ? SPECIALISE_KIND(kernel, 4, __VA_ARGS__)                                         \
                 : SPECIALISE_KIND(kernel, 8, __VA_ARGS__))

/* The value's bits without its sign; for MAP_INTEGER `magnitude` is the whole integer. */
ALWAYS_INLINE vu32 expand(size_t lane, enum mapping_kind kind, const struct mapping *mapping,
                          vu32 magnitude)
{
    if (kind == MAP_INTEGER)
        return vshift_left(magnitude, mapping->shift, lane);
    if (kind == MAP_BITS)
        return vshift_left(magnitude, mapping->shift, lane) & ~vsplat(ieee_sign(lane), lane);
    if (lane == 8)
        magnitude &= vsplat(grid_limit(lane) - 1, lane);
    vu32 point = vto_float(magnitude, lane);
    vu32 factor = vsplat(mapping->factor, lane);
    return kind == MAP_MULTIPLY ? vfmul(point, factor, lane) : vfdiv(point, factor, lane);
}

ALWAYS_INLINE void unmap_vectors(size_t lane, enum mapping_kind kind, struct mapping mapping,
                                 const uint8_t *integers, const uint8_t *corrections, size_t blocks,
                                 uint8_t *values)
{
    vu32 sign = vsplat(kind == MAP_INTEGER ? 0 : ieee_sign(lane), lane);
#pragma GCC unroll 4
    for (size_t at = 0; at < blocks * BLOCK * lane; at += VEC_BYTES) {
        vu32 integer = vload(integers + at);
        vu32 negative = kind == MAP_INTEGER ? (vu32){0} : vless(integer, (vu32){0}, lane);
        vu32 value = expand(lane, kind, &mapping, integer ^ negative) | (integer & sign);
        if (kind >= MAP_MULTIPLY && mapping.corrected)
            value = vadd(value, vload(corrections + at), lane);
        vstore(values + at, value);
    }
}

void THIS_SET(h5press_unmap)(const struct mapping *mapping, size_t lane, const uint8_t *integers,
                             const uint8_t *corrections, size_t blocks, uint8_t *values)
{
    SPECIALISE(unmap_vectors, lane, mapping->kind, *mapping, integers, corrections, blocks, values);
}

ALWAYS_INLINE void map_vectors(size_t lane, enum mapping_kind kind, struct mapper mapper,
                               const uint8_t *values, size_t blocks, uint8_t *integers,
                               uint8_t *corrections, uint32_t *exceptions)
{
    const struct mapping *mapping = &mapper.mapping;
    vu32 zero = {0};
    vu32 unsigned_part = ~vsplat(ieee_sign(lane), lane);
    vu32 inverse = vsplat(inverse_step(mapping, lane), lane);
    vu32 limit =
        vsplat(kind == MAP_BITS ? ieee_infinity(lane) : ieee_bits(encoder_limit(lane), lane), lane);
    vu32 masked = vsplat(mapper.masked, lane);
    vu32 use_masked = mapper.has_masked ? ~zero : zero;
    for (size_t block = 0; block < blocks; block++) {
        vu32 fitting[sizeof(uint64_t) * BLOCK / VEC_BYTES];
        vu32 all_fit = ~zero;
#pragma GCC unroll 16
        for (size_t i = 0; i < BLOCK; i += VEC_BYTES / lane) {
            size_t at = (block * BLOCK + i) * lane;
            vu32 value = vload(values + at);
            vu32 negative = vless(value, zero, lane);
            vu32 wanted = kind == MAP_INTEGER ? value : value & unsigned_part;
            vu32 fits = ~(vequal(value, masked, lane) & use_masked);
            vu32 magnitude;
            if (kind == MAP_INTEGER) {
                magnitude = vshift_right(value ^ negative, mapping->shift, lane);
            } else if (kind == MAP_BITS) {
                fits &= vless(wanted, limit, lane);
                magnitude = vshift_right(wanted, mapping->shift, lane);
            } else {
                vu32 point = vfmul(wanted, inverse, lane) & unsigned_part;
                fits &= vless(point, limit, lane);
                magnitude = vto_int(point, lane);
            }
            vu32 integer = magnitude ^ negative;
            vu32 back = expand(lane, kind, mapping, kind == MAP_INTEGER ? integer : magnitude);
            vstore(integers + at, integer);
            if (kind >= MAP_MULTIPLY && mapping->corrected)
                vstore(corrections + at, vsub(wanted, back, lane));
            else
                fits &= vequal(wanted, back, lane);
            fitting[i * lane / VEC_BYTES] = fits;
            all_fit &= fits;
        }
        exceptions[block] = 0;
        if (!vany(~all_fit))
            continue;
#pragma GCC unroll 16
        for (size_t i = 0; i < BLOCK; i += VEC_BYTES / lane)
            exceptions[block] |= vbits(~fitting[i * lane / VEC_BYTES], lane) << i;
    }
}

static void map_blocks(const struct mapper *mapper, const uint8_t *values, size_t blocks,
                       uint8_t *integers, uint8_t *corrections, uint32_t *exceptions)
{
    SPECIALISE(map_vectors, mapper->lane, mapper->mapping.kind, *mapper, values, blocks, integers,
               corrections, exceptions);
}

#else

/* Binary32 products and quotients are worked in double and then rounded, which gives the same. */
ALWAYS_INLINE uint64_t unmap_one(const struct mapping *mapping, uint64_t integer, size_t lane)
{
    uint64_t sign = ieee_sign(lane);
    if (mapping->kind == MAP_INTEGER)
        return integer << mapping->shift & (sign | (sign - 1));
    uint64_t magnitude = (integer & sign ? ~integer : integer) & (sign - 1);
    if (mapping->kind == MAP_BITS)
        return (magnitude << mapping->shift & (sign - 1)) | (integer & sign);
    double point = ieee_value(ieee_bits((double)(magnitude % grid_limit(lane)), lane), lane);
    double factor = ieee_value(mapping->factor, lane);
    return ieee_bits(mapping->kind == MAP_MULTIPLY ? point * factor : point / factor, lane) |
           (integer & sign);
}

ALWAYS_INLINE void unmap_each(struct mapping mapping, size_t lane, const uint8_t *integers,
                              const uint8_t *corrections, size_t blocks, uint8_t *values)
{
    for (size_t at = 0; at < blocks * BLOCK * lane; at += lane) {
        uint64_t value = unmap_one(&mapping, load_native(integers + at, lane), lane);
        if (mapping.corrected)
            value += load_native(corrections + at, lane);
        store_native(values + at, value, lane);
    }
}

void THIS_SET(h5press_unmap)(const struct mapping *mapping, size_t lane, const uint8_t *integers,
                             const uint8_t *corrections, size_t blocks, uint8_t *values)
{
    if (lane == 4)
        unmap_each(*mapping, 4, integers, corrections, blocks, values);
    else
        unmap_each(*mapping, 8, integers, corrections, blocks, values);
}

ALWAYS_INLINE void map_each(struct mapper mapper, size_t lane, const uint8_t *values, size_t blocks,
                            uint8_t *integers, uint8_t *corrections, uint32_t *exceptions)
{
    const struct mapping *mapping = &mapper.mapping;
    double inverse = ieee_value(inverse_step(mapping, lane), lane);
    memset(exceptions, 0, blocks * sizeof *exceptions);
    for (size_t i = 0; i < blocks * BLOCK; i++) {
        uint64_t value = load_native(values + i * lane, lane);
        uint64_t negative = value & ieee_sign(lane) ? UINT64_MAX : 0;
        uint64_t magnitude = ieee_magnitude(value, lane);
        bool fits = true;
        if (mapping->kind == MAP_INTEGER) {
            magnitude = ieee_magnitude(value ^ negative, lane) >> mapping->shift;
        } else if (mapping->kind == MAP_BITS) {
            fits = ieee_is_finite(value, lane);
            magnitude >>= mapping->shift;
        } else {
            double point = ieee_value(ieee_bits(ieee_value(magnitude, lane) * inverse, lane), lane);
            fits = point < encoder_limit(lane);
            magnitude = fits ? (uint64_t)llrint(point) : 0;
        }
        uint64_t error = value - unmap_one(mapping, magnitude ^ negative, lane);
        store_native(integers + i * lane, magnitude ^ negative, lane);
        if (mapping->corrected)
            store_native(corrections + i * lane, error, lane);
        bool returns = fits && (error == 0 || mapping->corrected);
        bool is_masked = mapper.has_masked && value == mapper.masked;
        if (!returns || is_masked)
            exceptions[i / BLOCK] |= UINT32_C(1) << i % BLOCK;
    }
}

static void map_blocks(const struct mapper *mapper, const uint8_t *values, size_t blocks,
                       uint8_t *integers, uint8_t *corrections, uint32_t *exceptions)
{
    if (mapper->lane == 4)
        map_each(*mapper, 4, values, blocks, integers, corrections, exceptions);
    else
        map_each(*mapper, 8, values, blocks, integers, corrections, exceptions);
}

#endif

bool THIS_SET(h5press_map)(const struct mapper *mapper, const uint8_t *values, size_t blocks,
                           uint8_t *integers, uint8_t *corrections, uint32_t *exceptions)
{
    map_blocks(mapper, values, blocks, integers, corrections, exceptions);
    uint32_t any = 0;
    for (size_t block = 0; block < blocks; block++)
        any |= exceptions[block];
    return any != 0;
}
