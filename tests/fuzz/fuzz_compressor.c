/*
 * Compiled once for each FILTER. Input: a capacity, a count, that many stored values, and bytes
 * that serve both as a stored chunk and as data.
 */
#include "tests/fuzz/fuzz.h"

enum { MAX_STORED = 600 }; /* zstd can make 20 MB of so many */

static void decode_anything(const struct h5press_values *values, const uint8_t *stored, size_t size,
                            size_t capacity)
{
    struct h5press_buffer result;
    decode_both_ways(&FILTER, values, stored, min_u64(size, MAX_STORED), capacity, &result);
    free(result.data);
}

static void encode_and_decode(const struct h5press_values *values, const uint8_t *data, size_t size,
                              size_t capacity)
{
    struct h5press_error error;
    struct h5press_buffer stored = buffer_of(data, size, size);
    if (run_filter(&FILTER, H5PRESS_ENCODE, values, &stored, &error)) {
        REQUIRE(stored.size <= FILTER.bound(size));
        REQUIRE(decodes_to(&FILTER, values, stored.data, stored.size, capacity, data, size));
    }
    free(stored.data);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct reader in = {data, data + size, false};
    size_t capacity = get_le(&in, 2);
    struct h5press_values values = {get_le(&in, 1) % (H5PRESS_MAX_VALUES + 1), {0}};
    for (size_t i = 0; i < values.count; i++)
        values.at[i] = (unsigned)get_varint(&in);
    if (in.failed || bytes_left(&in) == 0)
        return 0;
    decode_anything(&values, in.at, bytes_left(&in), capacity);
    encode_and_decode(&values, in.at, bytes_left(&in), capacity);
    return 0;
}
