#include "common/codec/rounding.h"

#include "common/codec/fpenv.h"
#include "common/codec/rounding_kernel.h"
#include "common/ieee.h"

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
    return true;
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
    int dropped = (int)ieee_mantissa_bits(size) - rounding.precision;
    bool has_fill = element->has_fill && ieee_magnitude(element->fill, size) != 0;
    struct rounding_plan plan = {.size = size,
                                 .fill = has_fill ? element->fill : ieee_infinity(size)};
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
