#include "common/codec/rounding_kernel.h"

#include "common/ieee.h"
#include "common/kernels/vector.h"

#include <math.h>

#if HAVE_VECTORS

/*
 * By digits: floats from `limit` = 2^(mantissa bits) / scale upwards are on the grid already.
 * Adding `limit` to a smaller magnitude rounds it to the grid, ties to even, and subtracting it
 * again is exact. By bits: `limit` is the least magnitude that would round to infinity.
 * Either way one integer comparison also spares NaN and infinity.
 */
ALWAYS_INLINE size_t round_vectors(const struct rounding_plan *plan, uint64_t limit_bits,
                                   uint8_t *out, const uint8_t *in, size_t count, size_t size,
                                   bool by_digits)
{
    unsigned dropped = plan->dropped;
    vu32 limit = vsplat(limit_bits, size);
    vu32 sign = vsplat(ieee_sign(size), size);
    vu32 fill = vsplat(plan->fill, size);
    vu32 low = vsplat((UINT64_C(1) << dropped) - 1, size);
    size_t done = 0;
    for (; done + VEC_BYTES <= count * size; done += VEC_BYTES) {
        vu32 x = vload(in + done);
        vu32 magnitude = x & ~sign;
        vu32 odd = vshift_right(x, dropped, size) & vsplat(1, size);
        vu32 y = by_digits ? vfsub(vfadd(magnitude, limit, size), limit, size) | (x & sign)
                           : vadd(vadd(x, vshift_right(low, 1, size), size), odd, size) & ~low;
        vu32 at_fill = vequal(x, fill, size) | vequal(y, fill, size);
        vstore(out + done, vselect(vless(magnitude, limit, size) & ~at_fill, y, x));
    }
    return done / size;
}

void THIS_SET(h5press_round_floats)(const struct rounding_plan *plan, uint8_t *out,
                                    const uint8_t *in, size_t count)
{
    size_t size = plan->size;
    size_t done = 0;
    if (plan->by_digits) {
        unsigned mantissa = ieee_mantissa_bits(size);
        int bias = size == 4 ? 127 : 1023;
        int exponent = (int)mantissa - plan->log2_scale + bias;
        uint64_t limit = (uint64_t)exponent << mantissa;
        /* The limit and twice the limit must be normal; the scalar kernel takes other scales. */
        if (exponent >= 1 && exponent < 2 * bias)
            done = size == 4 ? round_vectors(plan, limit, out, in, count, 4, true)
                             : round_vectors(plan, limit, out, in, count, 8, true);
    } else {
        /* A tie rounds up from the odd mantissa below infinity. With no mantissa bit kept, the
         * exponent's last bit decides, and it is even there. */
        uint64_t limit = ieee_infinity(size) - (UINT64_C(1) << (plan->dropped - 1)) +
                         (plan->dropped == ieee_mantissa_bits(size));
        done = size == 4 ? round_vectors(plan, limit, out, in, count, 4, false)
                         : round_vectors(plan, limit, out, in, count, 8, false);
    }
    if (done < count)
        h5press_round_floats_scalar(plan, out + done * size, in + done * size, count - done);
}

#else

/* To the nearest multiple of 2^dropped. A tie carries only from an odd multiple. */
static inline uint64_t round_off_bits(uint64_t bits, unsigned dropped)
{
    uint64_t low = (UINT64_C(1) << dropped) - 1;
    uint64_t odd = bits >> dropped & 1;
    return (bits + low / 2 + odd) & ~low;
}

/* The definition, word for word. */
ALWAYS_INLINE void round_each(struct rounding_plan plan, uint8_t *out, const uint8_t *in,
                              size_t count, size_t size)
{
    double scale = ldexp(1, plan.log2_scale);
    double step = 1 / scale; /* exact, so multiplying by it is dividing by the scale */
    for (size_t i = 0; i < count; i++) {
        uint64_t x = load_native(in + i * size, size);
        uint64_t y = plan.by_digits ? ieee_bits(rint(ieee_value(x, size) * scale) * step, size)
                                    : round_off_bits(x, plan.dropped);
        bool finite = ieee_is_finite(x, size) && ieee_is_finite(y, size);
        bool at_fill = x == plan.fill || y == plan.fill;
        store_native(out + i * size, finite && !at_fill ? y : x, size);
    }
}

void THIS_SET(h5press_round_floats)(const struct rounding_plan *plan, uint8_t *out,
                                    const uint8_t *in, size_t count)
{
    if (plan->size == 4)
        round_each(*plan, out, in, count, 4);
    else
        round_each(*plan, out, in, count, 8);
}

#endif
