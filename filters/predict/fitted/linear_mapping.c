#include "filters/predict/fitted/linear_mapping.h"

#include "common/ieee.h"

#include <math.h>

enum {
    /* The bits of the largest multiple. A float keeps some for the corrections, as multiples that
     * are finer than its last bit would waste theirs. For a double, both must fit a word. */
    FLOAT_MULTIPLE_BITS = 19,
    DOUBLE_MULTIPLE_BITS = 29,
    WIDE_RANGE = 8,  /* values are small if they are below the largest by this factor, */
    MANY_SMALL = 10, /* and the range is wide if one in this many is small */
};

/* The size of a value, or 0 if it is masked or not finite. */
static double magnitude_of(uint64_t bits, const struct mapper *mapper)
{
    bool is_masked = mapper->has_masked && bits == mapper->masked;
    return is_masked || !ieee_is_finite(bits, mapper->lane) ? 0
                                                            : fabs(ieee_value(bits, mapper->lane));
}

/* Whether a mapping keeps all the bits, or at least many more than multiples of `step` do. */
static bool is_finer(const struct mapping *mapping, double step, size_t size)
{
    enum { MUCH_FINER = 16 };
    if (mapping->kind == MAP_BITS)
        return mapping->shift == 0;
    return size == 4 && mapping->kind == MAP_MULTIPLY &&
           ieee_value(mapping->factor, size) * MUCH_FINER < step;
}

bool h5press_choose_linear_mapping(const struct sample *sample, struct mapper *mapper)
{
    if (mapper->mapping.kind == MAP_INTEGER)
        return false;
    size_t size = mapper->lane;
    double largest = 0;
    for (size_t i = 0; i < sample->count; i++)
        largest = fmax(largest, magnitude_of(sample->values[i], mapper));
    size_t small = 0;
    for (size_t i = 0; i < sample->count; i++) {
        double magnitude = magnitude_of(sample->values[i], mapper);
        small += magnitude > 0 && magnitude < largest / WIDE_RANGE;
    }
    int exponent = 0;
    frexp(largest, &exponent);
    double step = ldexp(1, exponent - (size == 4 ? FLOAT_MULTIPLE_BITS : DOUBLE_MULTIPLE_BITS));
    uint64_t factor = ieee_bits(step, size);
    if (small * MANY_SMALL < sample->count || factor == 0 ||
        !is_finer(&mapper->mapping, step, size))
        return false;
    mapper->mapping = (struct mapping){.kind = MAP_MULTIPLY, .factor = factor, .corrected = true};
    return true;
}
