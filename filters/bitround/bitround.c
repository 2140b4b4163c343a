/*
 * bitround: keeps the leading mantissa bits of floats, under the registered id.
 * Stored: [bits, element bytes, has fill, fill low, fill high], as in other plugins. Those five
 * cannot say that the data is big-endian or shuffled; only then a sixth value follows.
 */
#include "common/codec/filter.h"
#include "common/codec/rounding.h"

enum { BITS, ELEMENT_BYTES, HAS_FILL, FILL_LOW, FILL_HIGH, LAYOUT };
enum { LAYOUT_BIG_ENDIAN = 1, LAYOUT_SHUFFLED = 2, LAYOUT_VERSION = 1 << 8 };

static struct h5press_rounding rounding_of(const unsigned *values)
{
    return (struct h5press_rounding){H5PRESS_ROUND_BITS, (int)values[BITS]};
}

static bool configure(const struct h5press_dataset *dataset, struct h5press_values *values,
                      struct h5press_error *error)
{
    if (values->count == 0)
        return h5press_fail(error, "the bits are missing; give the number of mantissa bits to "
                                   "keep as the first value");
    if (!h5press_rounding_check(rounding_of(values->at), error) ||
        !h5press_check_rounding_order(dataset, error))
        return false;
    /* Other types store 0 element bytes, so that no plugin takes them for floats. */
    struct h5press_element element = {.size = 0};
    if (dataset->element.kind == H5PRESS_FLOAT)
        element = dataset->element;
    unsigned layout =
        (element.big_endian ? LAYOUT_BIG_ENDIAN : 0) | (element.shuffled ? LAYOUT_SHUFFLED : 0);
    *values = (struct h5press_values){layout ? LAYOUT + 1 : LAYOUT,
                                      {values->at[BITS], (unsigned)element.size, element.has_fill,
                                       (uint32_t)element.fill, (uint32_t)(element.fill >> 32),
                                       LAYOUT_VERSION | layout}};
    return true;
}

static bool encode(const struct h5press_call *call, uint8_t *data, size_t size)
{
    const unsigned *values = call->values;
    if (call->count < LAYOUT || (values[ELEMENT_BYTES] != 4 && values[ELEMENT_BYTES] != 8))
        return true;
    unsigned layout = call->count > LAYOUT ? values[LAYOUT] : LAYOUT_VERSION;
    if ((layout & ~(unsigned)(LAYOUT_BIG_ENDIAN | LAYOUT_SHUFFLED)) != LAYOUT_VERSION)
        return h5press_fail(call->error, "unknown sixth stored value %u; upgrade h5press", layout);
    uint64_t fill_high = values[ELEMENT_BYTES] == 8 ? values[FILL_HIGH] : 0;
    struct h5press_element element = {
        .kind = H5PRESS_FLOAT,
        .size = values[ELEMENT_BYTES],
        .big_endian = layout & LAYOUT_BIG_ENDIAN,
        .shuffled = layout & LAYOUT_SHUFFLED,
        .has_fill = values[HAS_FILL],
        .fill = values[FILL_LOW] | fill_high << 32,
    };
    if (!h5press_rounding_check(rounding_of(values), call->error))
        return false;
    h5press_round_chunk(rounding_of(values), &element, data, size);
    return true;
}

const struct h5press_filter h5press_bitround_filter = {
    .id = H5PRESS_ID_BITROUND,
    .name = "h5press bitround",
    .may_round = true,
    .configure = configure,
    .encode_in_place = encode,
};
