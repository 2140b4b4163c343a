#include "common/codec/rounding.h"

#include "common/codec/fpenv.h"
#include "common/ieee.h"
#include "common/kernels/simd.h"

#include <math.h>

enum { MAX_DIGITS = 300, MAX_BITS = 64 };

struct plan {
    size_t size;
    bool by_digits;
    int log2_scale;   /* by digits */
    unsigned dropped; /* by bits: mantissa bits to clear, at least 1 */
    uint64_t fill;    /* without a fill, infinity: no result may equal that either */
};

bool h5press_rounding_check(struct h5press_rounding rounding, struct h5press_error *error)
{
    int precision = rounding.precision;
    if (rounding.kind == H5PRESS_ROUND_DIGITS &&
        (precision < -MAX_DIGITS || precision > MAX_DIGITS))
        return h5press_fail(error, "%d digits is out of range; use -%d to %d decimal places",
                            precision, MAX_DIGITS, MAX_DIGITS);
    if (rounding.kind == H5PRESS_ROUND_BITS && (precision < 0 || precision > MAX_BITS))
        return h5press_fail(error, "%d mantissa bits is out of range; use 0 to %d", precision,
                            MAX_BITS);
    return true;
}

int h5press_log2_scale(int digits)
{
    /* ceil(digits * log2 10). The product is whole only at 0, and division truncates. */
    return (int)(digits * INT64_C(3321928094887) / INT64_C(1000000000000)) + (digits > 0);
}

/* The definition, word for word. */
ALWAYS_INLINE void round_each(const struct plan *plan, uint8_t *out, const uint8_t *in,
                              size_t count, size_t size)
{
    double scale = ldexp(1, plan->log2_scale);
    double step = 1 / scale; /* exact, so multiplying by it is dividing by the scale */
    uint64_t low = (UINT64_C(1) << plan->dropped) - 1;
    for (size_t i = 0; i < count; i++) {
        uint64_t x = load_native(in + i * size, size);
        uint64_t y = plan->by_digits ? ieee_bits(rint(ieee_value(x, size) * scale) * step, size)
                                     : (x + (low >> 1) + (x >> plan->dropped & 1)) & ~low;
        bool keep = !ieee_is_finite(x, size) || !ieee_is_finite(y, size) || x == plan->fill ||
                    y == plan->fill;
        store_native(out + i * size, keep ? x : y, size);
    }
}

static void round_scalar(const struct plan *plan, uint8_t *out, const uint8_t *in, size_t count)
{
    if (plan->size == 4)
        round_each(plan, out, in, count, 4);
    else
        round_each(plan, out, in, count, 8);
}

#if H5PRESS_HAVE_SIMD

/*
 * By digits: floats from `limit` = 2^(mantissa bits) / scale upwards are on the grid already.
 * Adding `limit` to a smaller magnitude rounds it to the grid, ties to even, and subtracting it
 * again is exact. By bits: `limit` is the least magnitude that would round to infinity.
 * Either way one integer comparison also spares NaN and infinity.
 */
SIMD_INLINE size_t round_vectors(const struct plan *plan, uint64_t limit_bits, uint8_t *out,
                                 const uint8_t *in, size_t count, size_t size, bool by_digits)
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

SIMD static void round_simd(const struct plan *plan, uint8_t *out, const uint8_t *in, size_t count)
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
        round_scalar(plan, out + done * size, in + done * size, count - done);
}

#endif

void h5press_round_native(struct h5press_rounding rounding, const struct h5press_element *element,
                          uint8_t *out, const uint8_t *in, size_t count)
{
    size_t size = element->size;
    int dropped = (int)ieee_mantissa_bits(size) - rounding.precision;
    bool has_fill = element->has_fill && ieee_magnitude(element->fill, size) != 0;
    struct plan plan = {.size = size, .fill = has_fill ? element->fill : ieee_infinity(size)};
    if (rounding.kind == H5PRESS_ROUND_DIGITS) {
        plan.by_digits = true;
        plan.log2_scale = h5press_log2_scale(rounding.precision);
    } else if (rounding.kind == H5PRESS_ROUND_BITS && dropped > 0) {
        plan.dropped = (unsigned)dropped;
    } else {
        memmove(out, in, count * size);
        return;
    }
    H5PRESS_KERNEL(round)(&plan, out, in, count);
}

void h5press_round_chunk(struct h5press_rounding rounding, const struct h5press_element *element,
                         uint8_t *chunk, size_t bytes)
{
    if (element->kind != H5PRESS_FLOAT || rounding.kind == H5PRESS_ROUND_NONE)
        return;
    size_t count = bytes / element->size;
    h5press_fpenv saved = h5press_fpenv_enter();
    if (h5press_element_is_native(element)) {
        h5press_round_native(rounding, element, chunk, chunk, count);
    } else {
        _Alignas(64) uint8_t strip[8 * KIB];
        size_t step = sizeof strip / element->size;
        for (size_t first = 0; first < count; first += step) {
            size_t length = min_u64(step, count - first);
            h5press_elements_load(element, chunk, bytes, first, length, strip);
            h5press_round_native(rounding, element, strip, strip, length);
            h5press_elements_store(element, chunk, bytes, first, length, strip);
        }
    }
    h5press_fpenv_leave(saved);
}
