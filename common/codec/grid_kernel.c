/*
 * A value becomes the nearest multiple of the step, worked out in its own type. That arithmetic
 * rounds too, so each result is checked, and a value that would miss the bound stays as it is.
 * The check is exact: the result is zero or within a factor of two of the value, and the
 * difference of two such floats is a float.
 */
#include "common/codec/grid_kernel.h"

#include "common/ieee.h"
#include "common/kernels/vector.h"

#include <math.h>

#if HAVE_VECTORS

/* Magnitudes compare as integers, and NaN is then above all. */
ALWAYS_INLINE size_t round_vectors(const struct grid_plan *plan, uint8_t *out, const uint8_t *in,
                                   size_t count, size_t size)
{
    vu32 sign = vsplat(ieee_sign(size), size);
    vu32 fill = vsplat(plan->fill, size);
    vu32 step = vsplat(ieee_bits(plan->step, size), size);
    vu32 bound = vsplat(ieee_bits(plan->bound, size), size);
    vu32 max_steps = vsplat(ieee_bits(plan->max_steps, size), size);
    /* Adding this to a smaller number, and taking it off again, rounds that to a whole one. */
    vu32 whole = vsplat(ieee_bits((double)(UINT64_C(1) << ieee_mantissa_bits(size)), size), size);
    size_t done = 0;
    for (; done + VEC_BYTES <= count * size; done += VEC_BYTES) {
        vu32 x = vload(in + done);
        vu32 magnitude = x & ~sign;
        vu32 steps = vfdiv(magnitude, step, size) & ~sign;
        vu32 point = vfmul(vfsub(vfadd(steps, whole, size), whole, size), step, size);
        vu32 misses = vless(bound, vfsub(point, magnitude, size) & ~sign, size);
        vu32 y = point | (x & sign);
        vu32 at_fill = vequal(x, fill, size) | vequal(y, fill, size);
        vstore(out + done, vselect(vless(steps, max_steps, size) & ~misses & ~at_fill, y, x));
    }
    return done / size;
}

void THIS_SET(h5press_round_to_grid)(const struct grid_plan *plan, uint8_t *out, const uint8_t *in,
                                     size_t count)
{
    size_t size = plan->size;
    size_t done =
        size == 4 ? round_vectors(plan, out, in, count, 4) : round_vectors(plan, out, in, count, 8);
    if (done < count)
        h5press_round_to_grid_scalar(plan, out + done * size, in + done * size, count - done);
}

#else

/* The definition. A binary32 quotient or product that is worked in double rounds to the same. */
ALWAYS_INLINE void round_each(struct grid_plan plan, uint8_t *out, const uint8_t *in, size_t count,
                              size_t size)
{
    for (size_t i = 0; i < count; i++) {
        uint64_t x = load_native(in + i * size, size);
        double value = ieee_value(x, size);
        double steps = ieee_value(ieee_bits(value / plan.step, size), size);
        uint64_t y = ieee_bits(rint(steps) * plan.step, size);
        bool fits = fabs(steps) < plan.max_steps && fabs(ieee_value(y, size) - value) <= plan.bound;
        bool at_fill = x == plan.fill || y == plan.fill;
        store_native(out + i * size, fits && !at_fill ? y : x, size);
    }
}

void THIS_SET(h5press_round_to_grid)(const struct grid_plan *plan, uint8_t *out, const uint8_t *in,
                                     size_t count)
{
    if (plan->size == 4)
        round_each(*plan, out, in, count, 4);
    else
        round_each(*plan, out, in, count, 8);
}

#endif
