/* A scale turns integers into floats, by the arithmetic of the program that unpacked them. */
#pragma once

#include "filters/predict/model/mapping.h"

#include "common/ieee.h"

enum {
    MAX_SCALES = 256,
    MIN_PLANE = 4, /* elements, unless the plane is the whole chunk */
    PHASE_BITS = 48,
    MAX_PHASE_BYTES = 7,
    LENGTH_BYTES = 4, /* in front of a body */
    SCALED_STRIP = 1024,
    EXCEPTION_MARK = INT32_MAX, /* the integer of an exception */
};

static const double phase_unit = 0x1p-48;
static const double largest_term = 0x1p200; /* of a scale. It keeps NaN out of the arithmetic. */

/* What is rounded to float32. */
enum narrowing { NARROW_NOTHING, NARROW_RESULT, NARROW_EACH, NARROWINGS };

/* The value of the integer k is (k * step + offset) * factor. */
struct scale {
    double step;
    double offset;
    double factor;
    enum narrowing narrowing;
};

static inline bool scale_is_valid(const struct scale *scale, size_t size)
{
    return scale->step > 0 && scale->step <= largest_term && scale->factor > 0 &&
           scale->factor <= largest_term && scale->offset >= -largest_term &&
           scale->offset <= largest_term && scale->narrowing < NARROWINGS &&
           (size == 8 || scale->narrowing != NARROW_NOTHING);
}

ALWAYS_INLINE double narrowed_if(bool narrow, double value)
{
    return narrow ? (double)(float)value : value;
}

ALWAYS_INLINE double scale_value(struct scale scale, double integer)
{
    bool each = scale.narrowing == NARROW_EACH;
    double sum = narrowed_if(each, narrowed_if(each, integer * scale.step) + scale.offset);
    return narrowed_if(scale.narrowing != NARROW_NOTHING, sum * scale.factor);
}

/* The scale of one plane. */
static inline struct scale with_phase(struct scale scale, uint64_t phase)
{
    scale.offset += (double)(int64_t)phase * phase_unit * scale.step;
    return scale;
}

/* A phase is stored with its bits reversed, so that a short fraction is a small number. */
static inline uint64_t reverse_phase(uint64_t bits)
{
    bits = (bits & 0x5555555555555555) << 1 | (bits >> 1 & 0x5555555555555555);
    bits = (bits & 0x3333333333333333) << 2 | (bits >> 2 & 0x3333333333333333);
    bits = (bits & 0x0F0F0F0F0F0F0F0F) << 4 | (bits >> 4 & 0x0F0F0F0F0F0F0F0F);
    return __builtin_bswap64(bits) >> (64 - PHASE_BITS);
}

/* Adding this rounds a number below 2^51 to an integer, which is then in the sum's low bits. */
static const double rounder = 0x1.8p52;

static inline double nearest_integer(double value)
{
    return value + rounder - rounder;
}

/* The planes of a chunk. Its integers have them in the order of their scales. */
struct planes {
    size_t length;
    size_t count;
    size_t scale_count;
    struct scale scales[MAX_SCALES];
    uint8_t *numbers; /* of each plane's scale */
};

/* Sets starts[s] to where the integers of the first plane with scale s lie. */
static inline void find_starts(const struct planes *planes, size_t starts[MAX_SCALES])
{
    memset(starts, 0, planes->scale_count * sizeof *starts);
    for (size_t plane = 0; plane < planes->count; plane++)
        starts[planes->numbers[plane]] += planes->length;
    for (size_t number = 0, at = 0; number < planes->scale_count; number++) {
        size_t length = starts[number];
        starts[number] = at;
        at += length;
    }
}

enum { HAS_CORRECTIONS = 1, HAS_EXCEPTIONS = 2 };

/* Floats of `size` bytes to integers and corrections. Returns which of the above there are. */
DECLARE_KERNEL(unsigned, h5press_unscale,
               (const struct scale *scale, size_t size, uint64_t masked, const uint8_t *values,
                size_t count, int32_t *integers, int32_t *corrections))

/* The inverse, but for the exceptions. Returns whether there are any. */
DECLARE_KERNEL(bool, h5press_scale,
               (const struct scale *scale, size_t size, const int32_t *integers,
                const int32_t *corrections, size_t count, uint8_t *values))
