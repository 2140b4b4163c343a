/*
 * quantize: rounds floats to decimal places.
 *
 * Layout 2: [digits, 2, element (3), chunk bytes, KEEP_ALL_DIGITS]. Layout 1 lacks the last value.
 * NCO hands a variable's last stored value, alone, to the variables that it copies next, so that
 * value is one that means "do not round".
 */
#include "common/codec/filter.h"
#include "common/codec/heap_ids.h"

enum {
    DIGITS,
    LAYOUT,
    ELEMENT,
    CHUNK_BYTES = ELEMENT + H5PRESS_ELEMENT_VALUES,
    CLOSING,
    STORED_VALUES
};
enum { OLDEST_LAYOUT = 1, CURRENT_LAYOUT = 2 };

/* "keep" in ASCII: no number that a user would type, and one that fits a signed int. */
enum { KEEP_ALL_DIGITS = 0x6B656570 };

static struct h5press_rounding rounding_of(const unsigned *values, size_t count)
{
    if (count <= DIGITS || values[DIGITS] == KEEP_ALL_DIGITS)
        return H5PRESS_NO_ROUNDING;
    return (struct h5press_rounding){H5PRESS_ROUND_DIGITS, (int)values[DIGITS]};
}

static bool read_element(const unsigned *values, size_t count, struct h5press_element *element)
{
    return count > CHUNK_BYTES && values[LAYOUT] >= OLDEST_LAYOUT &&
           values[LAYOUT] <= CURRENT_LAYOUT && h5press_element_unpack(element, &values[ELEMENT]);
}

static bool configure(const struct h5press_chunk_form *form, struct h5press_values *values,
                      struct h5press_error *error)
{
    if (values->count == 0)
        return h5press_fail(error, "the digits are missing; give the number of decimal places to "
                                   "keep as the first value");
    struct h5press_rounding rounding = rounding_of(values->at, values->count);
    if (!h5press_rounding_check(rounding, error) ||
        !h5press_check_rounding_order(form, rounding, error))
        return false;
    struct h5press_element element = form->element;
    struct h5press_element earlier;
    if (read_element(values->at, values->count, &earlier))
        h5press_inherit_fill(&element, &earlier);
    values->count = STORED_VALUES;
    values->at[LAYOUT] = CURRENT_LAYOUT;
    h5press_element_pack(&element, &values->at[ELEMENT]);
    values->at[CHUNK_BYTES] = (unsigned)form->chunk_bytes;
    values->at[CLOSING] = KEEP_ALL_DIGITS;
    return true;
}

static bool encode(const struct h5press_call *call, uint8_t *data, size_t size)
{
    /* HDF5 skipped set_local, as old releases do for variable-length data: these are no floats. */
    if (call->count <= CHUNK_BYTES || call->values[CHUNK_BYTES] != size)
        return true;
    struct h5press_element element;
    if (!read_element(call->values, call->count, &element))
        return h5press_fail(call->error, "stored values of unknown version %u; upgrade h5press",
                            call->values[LAYOUT]);
    struct h5press_rounding rounding = rounding_of(call->values, call->count);
    if (!h5press_rounding_check(rounding, call->error))
        return false;
    if (!h5press_holds_heap_ids(&element, data, size))
        h5press_round_chunk(rounding, &element, data, size);
    return true;
}

const struct h5press_filter h5press_quantize_filter = {
    .id = H5PRESS_ID_QUANTIZE,
    .name = "h5press quantize",
    .rounding = rounding_of,
    .configure = configure,
    .encode_in_place = encode,
};
