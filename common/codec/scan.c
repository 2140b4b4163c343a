#include "common/codec/scan.h"

#include "common/ieee.h"

#include <math.h>

bool h5press_next_strip(const struct h5press_element *element, const uint8_t *chunk, size_t count,
                        struct h5press_strip *strip)
{
    strip->first += strip->count;
    strip->count = min_u64(count - strip->first, H5PRESS_STRIP_BYTES / element->size);
    strip->values = chunk + strip->first * element->size;
    if (strip->count > 0 && !h5press_element_is_native(element)) {
        h5press_elements_load(element, chunk, count * element->size, strip->first, strip->count,
                              strip->room);
        strip->values = strip->room;
    }
    return strip->count > 0;
}

static struct h5press_columns scan_once(const struct h5press_element *element, const uint8_t *chunk,
                                        size_t count, struct scan_plan *plan)
{
    size_t size = element->size;
    struct h5press_columns columns = {.count = H5PRESS_ROW_BYTES / size};
    for (size_t i = 0; i < columns.count; i++) {
        store_native(plan->lowest + i * size, ieee_bits(INFINITY, size), size);
        store_native(plan->highest + i * size, ieee_bits(-INFINITY, size), size);
    }
    EACH_STRIP(strip, element, chunk, count)
    {
        KERNEL(h5press_scan_extremes)(plan, strip.values, strip.count);
    }
    for (size_t i = 0; i < columns.count; i++) {
        columns.lowest[i] = ieee_load(plan->lowest + i * size, size);
        columns.highest[i] = ieee_load(plan->highest + i * size, size);
    }
    return columns;
}

static bool holds_infinity(const struct h5press_columns *columns)
{
    bool found = false;
    for (size_t i = 0; i < columns->count; i++)
        found |= columns->lowest[i] == -INFINITY || columns->highest[i] == INFINITY;
    return found;
}

struct h5press_columns h5press_scan_columns(const struct h5press_element *element,
                                            const uint8_t *chunk, size_t count,
                                            struct h5press_interval inside)
{
    struct scan_plan plan = {.size = element->size,
                             .inside = inside,
                             .is_bounded = isfinite(inside.low) || isfinite(inside.high),
                             .has_fill = element->has_fill,
                             .fill = element->fill};
    struct h5press_columns columns = scan_once(element, chunk, count, &plan);
    /* Infinities are so rare that it is quicker to look again where there are any. */
    if (!holds_infinity(&columns))
        return columns;
    plan.is_bounded = true;
    return scan_once(element, chunk, count, &plan);
}

void h5press_tally(const struct h5press_element *element, const uint8_t *chunk, size_t count,
                   const double *numbers, size_t wanted, size_t *counts)
{
    size_t size = element->size;
    memset(counts, 0, wanted * sizeof *counts);
    EACH_STRIP(strip, element, chunk, wanted > 0 ? count : 0)
    {
        for (size_t i = 0; i < wanted; i++)
            counts[i] += KERNEL(h5press_count_equal)(ieee_bits(numbers[i], size), strip.values,
                                                     strip.count, size);
    }
}
