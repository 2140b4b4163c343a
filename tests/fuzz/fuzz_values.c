/* Input: a filter's id, a count, that many stored values, and a chunk. A file can hold anything. */
#include "tests/fuzz/fuzz.h"

#define ADDRESS(name) &h5press_##name##_filter,
static const struct h5press_filter *const filters[] = {H5PRESS_EACH_FILTER(ADDRESS)};

static const struct h5press_filter *filter_with_id(uint64_t id)
{
    for (size_t i = 0; i < COUNT_OF(filters); i++)
        if ((uint64_t)filters[i]->id == id)
            return filters[i];
    return NULL;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct reader in = {data, data + size, false};
    const struct h5press_filter *filter = filter_with_id(get_le(&in, 2));
    struct h5press_values values = {get_le(&in, 1) % (H5PRESS_MAX_VALUES + 1), {0}};
    for (size_t i = 0; i < values.count; i++)
        values.at[i] = (unsigned)get_varint(&in);
    size_t length = bytes_left(&in);
    if (!filter || in.failed || length == 0)
        return 0;

    /* Whatever encodes also decodes, to as many bytes, and to the same ones unless it rounds. */
    struct h5press_error error;
    struct h5press_buffer buffer = buffer_of(in.at, length, length);
    if (run_filter(filter, H5PRESS_ENCODE, &values, &buffer, &error)) {
        REQUIRE(run_filter(filter, H5PRESS_DECODE, &values, &buffer, &error) &&
                buffer.size == length);
        bool rounds = filter->rounding &&
                      filter->rounding(values.at, values.count).kind != H5PRESS_ROUND_NONE;
        REQUIRE(rounds || memcmp(buffer.data, in.at, length) == 0);
    }
    free(buffer.data);

    /* Re-chunking hands set_local the old values, and then its own again. */
    struct h5press_chunk_form dataset = make_dataset(H5PRESS_FLOAT, 4, 2, (uint64_t[]){length, 3});
    if (filter->configure(&dataset, &values, &error)) {
        struct h5press_values again = values;
        REQUIRE(filter->configure(&dataset, &again, &error) && again.count == values.count);
        REQUIRE(memcmp(again.at, values.at, values.count * sizeof *values.at) == 0);
    }
    return 0;
}
