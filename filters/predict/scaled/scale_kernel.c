/* Plain loops, with a copy for each size and narrowing, which the compiler vectorises. */
#include "filters/predict/scaled/scale.h"

#include "common/kernels/vector.h"

enum { CORRECTION_LIMIT = 1 << 22 }; /* a value that is further off is better spelt out */

/* A correction counts in the last bits of a float32 if the value is one, widened or not. */
ALWAYS_INLINE unsigned correction_shift(size_t size, enum narrowing narrowing)
{
    return size == 8 && narrowing != NARROW_NOTHING ? IEEE_WIDENING_BITS : 0;
}

/* As load_lane() and store_lane(), in a form that gcc vectorises. */
ALWAYS_INLINE uint64_t load_bits(const uint8_t *from, size_t size)
{
    uint32_t narrow = 0;
    uint64_t wide = 0;
    memcpy(size == 4 ? (void *)&narrow : &wide, from, size);
    return size == 4 ? narrow : wide;
}

ALWAYS_INLINE void store_bits(uint8_t *to, uint64_t wide, size_t size)
{
    uint32_t narrow = (uint32_t)wide;
    memcpy(to, size == 4 ? (void *)&narrow : &wide, size);
}

ALWAYS_INLINE unsigned unscale(struct scale scale, enum narrowing narrowing, size_t size,
                               uint64_t masked, const uint8_t *restrict values, size_t count,
                               int32_t *restrict integers, int32_t *restrict corrections)
{
    scale.narrowing = narrowing;
    unsigned shift = correction_shift(size, narrowing);
    double origin = scale.offset * scale.factor;
    double inverse = 1 / (scale.step * scale.factor);
    uint32_t corrected = 0;
    uint32_t missed = 0;
    for (size_t i = 0; i < count; i++) {
        uint64_t bits = load_bits(values + i * size, size);
        int32_t integer =
            (int32_t)ieee_bits((ieee_value(bits, size) - origin) * inverse + rounder, 8);
        uint64_t scaled = ieee_bits(scale_value(scale, integer), size);
        uint64_t miss = bits - scaled;
        uint32_t correction =
            size == 4 ? (uint32_t)bits - (uint32_t)scaled : (uint32_t)(miss >> shift);
        /* The integer of a value that is not finite means nothing, and may differ between CPUs. */
        uint32_t fits =
            (correction + CORRECTION_LIMIT < 2 * CORRECTION_LIMIT) & (integer != EXCEPTION_MARK);
        if (size == 4)
            fits &= ((uint32_t)bits != (uint32_t)masked) &
                    ((uint32_t)bits << 1 < (uint32_t)ieee_infinity(4) << 1);
        else
            fits &= (bits != masked) & ieee_is_finite(bits, 8) &
                    ((uint64_t)(int32_t)correction << shift == miss);
        correction &= -fits;
        integers[i] = (int32_t)(((uint32_t)integer & -fits) | (EXCEPTION_MARK & (fits - 1)));
        corrections[i] = (int32_t)correction;
        corrected |= correction;
        missed |= fits ^ 1;
    }
    return (corrected ? HAS_CORRECTIONS : 0) | (missed ? HAS_EXCEPTIONS : 0);
}

ALWAYS_INLINE bool rescale(struct scale scale, enum narrowing narrowing, size_t size,
                           const int32_t *restrict integers, const int32_t *restrict corrections,
                           size_t count, uint8_t *restrict values)
{
    scale.narrowing = narrowing;
    uint32_t marks = 0;
    for (size_t i = 0; i < count; i++) {
        uint64_t bits = ieee_bits(scale_value(scale, integers[i]), size);
        bits += (uint64_t)corrections[i] << correction_shift(size, narrowing);
        store_bits(values + i * size, bits, size);
        marks |= integers[i] == EXCEPTION_MARK;
    }
    return marks;
}

#define SPECIALISED(loop, ...)                                                                     \
    (scale->narrowing == NARROW_NOTHING ? loop(*scale, NARROW_NOTHING, 8, __VA_ARGS__)             \
     : scale->narrowing == NARROW_RESULT                                                           \
         ? (size == 4 ? loop(*scale, NARROW_RESULT, 4, __VA_ARGS__)                                \
                      : loop(*scale, NARROW_RESULT, 8, __VA_ARGS__))                               \
         : (size == 4 ? loop(*scale, NARROW_EACH, 4, __VA_ARGS__)                                  \
                      : loop(*scale, NARROW_EACH, 8, __VA_ARGS__)))

unsigned THIS_SET(h5press_unscale)(const struct scale *scale, size_t size, uint64_t masked,
                                   const uint8_t *values, size_t count, int32_t *integers,
                                   int32_t *corrections)
{
    return SPECIALISED(unscale, masked, values, count, integers, corrections);
}

bool THIS_SET(h5press_scale)(const struct scale *scale, size_t size, const int32_t *integers,
                             const int32_t *corrections, size_t count, uint8_t *values)
{
    return SPECIALISED(rescale, integers, corrections, count, values);
}
