/* IEEE binary32 and binary64 values, handled as bit patterns. `size` is 4 or 8 throughout. */
#pragma once

#include "common/util.h"

/* The mantissa bits that are zero in a binary32 that has been widened to binary64. */
enum { IEEE_WIDENING_BITS = 29 };

static inline unsigned ieee_mantissa_bits(size_t size)
{
    return size == 4 ? 23 : 52;
}

static inline uint64_t ieee_sign(size_t size)
{
    return size == 4 ? UINT64_C(1) << 31 : UINT64_C(1) << 63;
}

static inline uint64_t ieee_infinity(size_t size)
{
    return ieee_sign(size) - (UINT64_C(1) << ieee_mantissa_bits(size));
}

static inline uint64_t ieee_magnitude(uint64_t bits, size_t size)
{
    return bits & (ieee_sign(size) - 1);
}

static inline bool ieee_is_finite(uint64_t bits, size_t size)
{
    return ieee_magnitude(bits, size) < ieee_infinity(size);
}

static inline double ieee_value(uint64_t bits, size_t size)
{
    union {
        uint32_t bits;
        float value;
    } narrow = {(uint32_t)bits};
    union {
        uint64_t bits;
        double value;
    } wide = {bits};
    return size == 4 ? (double)narrow.value : wide.value;
}

static inline double ieee_load(const uint8_t *native, size_t size)
{
    return ieee_value(size == 4 ? load_native(native, 4) : load_native(native, 8), size);
}

/* For size 4, `value` is first rounded to binary32. */
static inline uint64_t ieee_bits(double value, size_t size)
{
    if (size == 4) {
        union {
            float value;
            uint32_t bits;
        } narrow = {(float)value};
        return narrow.bits;
    }
    union {
        double value;
        uint64_t bits;
    } wide = {value};
    return wide.bits;
}
