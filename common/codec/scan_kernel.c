#include "common/codec/scan_kernel.h"

#include "common/ieee.h"
#include "common/kernels/vector.h"

size_t THIS_SET(h5press_count_equal)(uint64_t bits, const uint8_t *values, size_t count,
                                     size_t size)
{
    uint32_t narrow = 0;
    uint64_t wide = 0;
    if (size == 4)
        for (size_t i = 0; i < count; i++) {
            uint32_t value = 0;
            memcpy(&value, values + 4 * i, 4);
            narrow += value == (uint32_t)bits;
        }
    else
        for (size_t i = 0; i < count; i++)
            wide += load_native(values + 8 * i, 8) == bits;
    return (size_t)(narrow + wide);
}

#if HAVE_VECTORS

enum { VECTORS_IN_ROW = H5PRESS_ROW_BYTES / VEC_BYTES };

/* A value that does not count is turned into a NaN, which vfmin and vfmax pass over. */
ALWAYS_INLINE size_t scan_rows(struct scan_plan *plan, const uint8_t *values, size_t count,
                               size_t size, bool is_bounded, bool has_fill)
{
    vu32 low = vsplat(ieee_bits(plan->inside.low, size), size);
    vu32 high = vsplat(ieee_bits(plan->inside.high, size), size);
    vu32 fill = vsplat(plan->fill, size);
    vu32 lowest[VECTORS_IN_ROW];
    vu32 highest[VECTORS_IN_ROW];
#pragma GCC unroll 8
    for (size_t i = 0; i < VECTORS_IN_ROW; i++) {
        lowest[i] = vload(plan->lowest + i * VEC_BYTES);
        highest[i] = vload(plan->highest + i * VEC_BYTES);
    }
    size_t done = 0;
    for (; done + H5PRESS_ROW_BYTES <= count * size; done += H5PRESS_ROW_BYTES) {
#pragma GCC unroll 8
        for (size_t i = 0; i < VECTORS_IN_ROW; i++) {
            vu32 x = vload(values + done + i * VEC_BYTES);
            if (has_fill)
                x |= vequal(x, fill, size);
            if (is_bounded)
                x |= ~(vfless(low, x, size) & vfless(x, high, size));
            lowest[i] = vfmin(x, lowest[i], size);
            highest[i] = vfmax(x, highest[i], size);
        }
    }
#pragma GCC unroll 8
    for (size_t i = 0; i < VECTORS_IN_ROW; i++) {
        vstore(plan->lowest + i * VEC_BYTES, lowest[i]);
        vstore(plan->highest + i * VEC_BYTES, highest[i]);
    }
    return done / size;
}

ALWAYS_INLINE size_t scan_rows_of(struct scan_plan *plan, const uint8_t *values, size_t count,
                                  size_t size)
{
    if (plan->is_bounded)
        return plan->has_fill ? scan_rows(plan, values, count, size, true, true)
                              : scan_rows(plan, values, count, size, true, false);
    return plan->has_fill ? scan_rows(plan, values, count, size, false, true)
                          : scan_rows(plan, values, count, size, false, false);
}

void THIS_SET(h5press_scan_extremes)(struct scan_plan *plan, const uint8_t *values, size_t count)
{
    size_t done = plan->size == 4 ? scan_rows_of(plan, values, count, 4)
                                  : scan_rows_of(plan, values, count, 8);
    if (done < count)
        h5press_scan_extremes_scalar(plan, values + done * plan->size, count - done);
}

ALWAYS_INLINE size_t choose_vectors(struct h5press_interval inside, double marker,
                                    const uint8_t *original, const uint8_t *rounded, uint8_t *out,
                                    size_t count, size_t size)
{
    vu32 low = vsplat(ieee_bits(inside.low, size), size);
    vu32 high = vsplat(ieee_bits(inside.high, size), size);
    vu32 kept = vsplat(ieee_bits(marker, size), size);
    size_t done = 0;
    for (; done + VEC_BYTES <= count * size; done += VEC_BYTES) {
        vu32 x = vload(original + done);
        vu32 y = vload(rounded + done);
        vu32 is_inside = vfless(low, x, size) & vfless(x, high, size);
        vu32 stays = vfless(y, low, size) | vfless(high, y, size) | vequal(x, kept, size);
        vstore(out + done, vselect(is_inside & ~stays, y, x));
    }
    return done / size;
}

void THIS_SET(h5press_choose_rounded)(struct h5press_interval inside, double marker,
                                      const uint8_t *original, const uint8_t *rounded, uint8_t *out,
                                      size_t count, size_t size)
{
    size_t done = size == 4 ? choose_vectors(inside, marker, original, rounded, out, count, 4)
                            : choose_vectors(inside, marker, original, rounded, out, count, 8);
    if (done < count)
        h5press_choose_rounded_scalar(inside, marker, original + done * size, rounded + done * size,
                                      out + done * size, count - done, size);
}

#else

ALWAYS_INLINE void scan_each(struct scan_plan *plan, const uint8_t *values, size_t count,
                             size_t size)
{
    for (size_t i = 0; i < count; i++) {
        uint64_t bits = load_native(values + i * size, size);
        double x = ieee_value(bits, size);
        size_t column = i * size % H5PRESS_ROW_BYTES;
        if ((plan->has_fill && bits == plan->fill) ||
            (plan->is_bounded && !(plan->inside.low < x && x < plan->inside.high)))
            continue;
        if (x < ieee_load(plan->lowest + column, size))
            store_native(plan->lowest + column, bits, size);
        if (x > ieee_load(plan->highest + column, size))
            store_native(plan->highest + column, bits, size);
    }
}

void THIS_SET(h5press_scan_extremes)(struct scan_plan *plan, const uint8_t *values, size_t count)
{
    if (plan->size == 4)
        scan_each(plan, values, count, 4);
    else
        scan_each(plan, values, count, 8);
}

void THIS_SET(h5press_choose_rounded)(struct h5press_interval inside, double marker,
                                      const uint8_t *original, const uint8_t *rounded, uint8_t *out,
                                      size_t count, size_t size)
{
    for (size_t at = 0; at < count * size; at += size) {
        double x = ieee_load(original + at, size);
        double y = ieee_load(rounded + at, size);
        bool is_inside = inside.low < x && x < inside.high;
        bool stays = y < inside.low || y > inside.high || x == marker;
        memmove(out + at, (is_inside && !stays ? rounded : original) + at, size);
    }
}

#endif
