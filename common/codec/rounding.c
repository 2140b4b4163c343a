#include "common/codec/rounding.h"

#include "common/codec/fpenv.h"
#include "common/codec/grid_kernel.h"
#include "common/codec/rounding_kernel.h"
#include "common/ieee.h"

#include <float.h>
#include <math.h>

enum { MAX_DIGITS = 300, MAX_BITS = 64 };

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
    if (rounding.kind == H5PRESS_ROUND_ERROR &&
        (precision <= 0 || !ieee_is_finite((uint64_t)precision, sizeof(float))))
        return h5press_fail(error,
                            "the error bound is %g as a float32; it must be finite and above zero",
                            h5press_error_bound(rounding));
    return true;
}

bool h5press_changes_nothing(struct h5press_rounding rounding, size_t size)
{
    return rounding.kind == H5PRESS_ROUND_NONE ||
           (rounding.kind == H5PRESS_ROUND_BITS &&
            rounding.precision >= (int)ieee_mantissa_bits(size));
}

struct h5press_rounding h5press_rounding_within(double bound)
{
    h5press_fpenv saved = h5press_fpenv_enter();
    uint64_t bits = ieee_bits(bound, sizeof(float));
    if (bound > 0 && ieee_value(bits, sizeof(float)) > bound)
        bits--;
    h5press_fpenv_leave(saved);
    return (struct h5press_rounding){H5PRESS_ROUND_ERROR, (int)(uint32_t)bits};
}

double h5press_error_bound(struct h5press_rounding rounding)
{
    return ieee_value((uint32_t)rounding.precision, sizeof(float));
}

/* Cuts a positive number down to that many significant bits. */
static double leading_bits(double value, unsigned count)
{
    unsigned dropped = ieee_mantissa_bits(sizeof value) + 1 - count;
    return ieee_value(ieee_bits(value, sizeof value) >> dropped << dropped, sizeof value);
}

double h5press_error_step(struct h5press_rounding rounding, size_t size)
{
    double step = leading_bits(2 * h5press_error_bound(rounding), H5PRESS_STEP_BITS);
    return size == sizeof(float) && step > FLT_MAX ? leading_bits(FLT_MAX, 1) : step;
}

struct h5press_rounding h5press_with_binary_step(struct h5press_rounding rounding)
{
    if (rounding.kind != H5PRESS_ROUND_ERROR)
        return rounding;
    return h5press_rounding_within(leading_bits(h5press_error_bound(rounding), 1));
}

/*
 * A value of n steps is rounded only while n is below a limit. With a binary step all is exact, and
 * larger floats are on the grid already. With any other, n * step is itself rounded; below a
 * quarter of that limit it still divides back to n, so rounding twice equals rounding once.
 */
static struct grid_plan plan_grid(struct h5press_rounding rounding, size_t size, uint64_t fill)
{
    double step = h5press_error_step(rounding, size);
    unsigned log2_limit = ieee_mantissa_bits(size) - (leading_bits(step, 1) == step ? 0 : 2);
    return (struct grid_plan){size, step, h5press_error_bound(rounding),
                              (double)(UINT64_C(1) << log2_limit), fill};
}

int h5press_log2_scale(int digits)
{
    /* ceil(digits * log2 10). The product is whole only at 0, and division truncates. */
    return (int)(digits * INT64_C(3321928094887) / INT64_C(1000000000000)) + (digits > 0);
}

void h5press_round_native(struct h5press_rounding rounding, const struct h5press_element *element,
                          uint8_t *out, const uint8_t *in, size_t count)
{
    size_t size = element->size;
    bool has_fill = element->has_fill && ieee_magnitude(element->fill, size) != 0;
    struct rounding_plan plan = {.size = size,
                                 .fill = has_fill ? element->fill : ieee_infinity(size)};
    if (rounding.kind == H5PRESS_ROUND_ERROR) {
        struct grid_plan grid = plan_grid(rounding, size, plan.fill);
        KERNEL(h5press_round_to_grid)(&grid, out, in, count);
        return;
    }
    int dropped = (int)ieee_mantissa_bits(size) - rounding.precision;
    if (rounding.kind == H5PRESS_ROUND_DIGITS) {
        plan.by_digits = true;
        plan.log2_scale = h5press_log2_scale(rounding.precision);
    } else if (rounding.kind == H5PRESS_ROUND_BITS && dropped > 0) {
        plan.dropped = (unsigned)dropped;
    } else {
        memmove(out, in, count * size);
        return;
    }
    KERNEL(h5press_round_floats)(&plan, out, in, count);
}

double h5press_round_number(struct h5press_rounding rounding, double value, size_t size)
{
    struct h5press_element element = {.kind = H5PRESS_FLOAT, .size = size};
    uint8_t bytes[sizeof(double)];
    store_native(bytes, ieee_bits(value, size), size);
    h5press_round_native(rounding, &element, bytes, bytes, 1);
    return ieee_load(bytes, size);
}

double h5press_step_near(struct h5press_rounding rounding, double value, size_t size)
{
    switch (rounding.kind) {
    case H5PRESS_ROUND_DIGITS:
        return ldexp(1, -h5press_log2_scale(rounding.precision));
    case H5PRESS_ROUND_BITS:
        return ldexp(leading_bits(fabs(value), 1), -rounding.precision);
    case H5PRESS_ROUND_ERROR:
        return h5press_error_step(rounding, size);
    default:
        return 0;
    }
}
