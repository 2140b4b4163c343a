/* quantize: rounds floats to decimal places. Stored: [digits, version, element (3), chunk bytes].
 */
#include "common/codec/filter.h"
#include "common/codec/rounding.h"

enum { DIGITS, VERSION, ELEMENT, CHUNK_BYTES = ELEMENT + H5PRESS_ELEMENT_VALUES, STORED_VALUES };
enum { LAYOUT_VERSION = 1 };

static struct h5press_rounding rounding_of(const unsigned *values)
{
    return (struct h5press_rounding){H5PRESS_ROUND_DIGITS, (int)values[DIGITS]};
}

static bool configure(const struct h5press_dataset *dataset, struct h5press_values *values,
                      struct h5press_error *error)
{
    if (values->count == 0)
        return h5press_fail(error, "the digits are missing; give the number of decimal places to "
                                   "keep as the first value");
    if (!h5press_rounding_check(rounding_of(values->at), error) ||
        !h5press_check_rounding_order(dataset, error))
        return false;
    values->count = STORED_VALUES;
    values->at[VERSION] = LAYOUT_VERSION;
    h5press_element_pack(&dataset->element, &values->at[ELEMENT]);
    values->at[CHUNK_BYTES] = (unsigned)dataset->chunk_bytes;
    return true;
}

static bool encode(const struct h5press_call *call, uint8_t *data, size_t size)
{
    /* HDF5 skipped set_local, as old releases do for variable-length data: these are no floats. */
    if (call->count < STORED_VALUES || call->values[CHUNK_BYTES] != size)
        return true;
    struct h5press_element element;
    if (call->values[VERSION] != LAYOUT_VERSION ||
        !h5press_element_unpack(&element, &call->values[ELEMENT]))
        return h5press_fail(call->error, "stored values of unknown version %u; upgrade h5press",
                            call->values[VERSION]);
    if (!h5press_rounding_check(rounding_of(call->values), call->error))
        return false;
    h5press_round_chunk(rounding_of(call->values), &element, data, size);
    return true;
}

const struct h5press_filter h5press_quantize_filter = {
    .id = H5PRESS_ID_QUANTIZE,
    .name = "h5press quantize",
    .may_round = true,
    .configure = configure,
    .encode_in_place = encode,
};
