/* Input: a capacity, and frames. A frame may go without a checksum, so none is in the way. */
#include "tests/fuzz/fuzz.h"

#include <zstd.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct reader in = {data, data + min_u64(size, 300), false}; /* at most 10 MB decoded */
    size_t capacity = get_le(&in, 2);
    if (in.failed || bytes_left(&in) == 0)
        return 0;
    struct h5press_values values = {0};
    struct h5press_buffer result;
    if (decode_both_ways(&h5press_zstd_filter, &values, in.at, bytes_left(&in), capacity,
                         &result)) {
        uint8_t *expected = malloc(result.size + MIB);
        REQUIRE(ZSTD_decompress(expected, result.size + MIB, in.at, bytes_left(&in)) ==
                result.size);
        REQUIRE(memcmp(expected, result.data, result.size) == 0);
        free(expected);
    }
    free(result.data);
    return 0;
}
