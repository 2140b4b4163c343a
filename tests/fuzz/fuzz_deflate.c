/* Input: a flag byte, the stored chunk size, a capacity, and a stream or the text to make one of.
 */
#include "tests/fuzz/fuzz.h"

#include <zlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static uint8_t stream[16 * KIB];
    struct reader in = {data, data + min_u64(size, 4 * KIB), false};
    uint64_t flags = get_le(&in, 1);
    struct h5press_values values = {flags & 1 ? 4 : 1,
                                    {4, 1, (unsigned)get_le(&in, 3), flags >> 1 & 1}};
    size_t capacity = get_le(&in, 2);
    size_t length = bytes_left(&in);
    if (in.failed || length == 0)
        return 0;

    /* A stream that zlib has made gets past the checksum, to the checks on its size. */
    bool is_valid = flags & 4;
    uLongf stored = sizeof stream;
    REQUIRE(compress2(stream, &stored, in.at, (uLong)length, 1) == Z_OK);
    struct h5press_buffer result;
    bool ok = decode_both_ways(&h5press_deflate_filter, &values, is_valid ? stream : in.at,
                               is_valid ? stored : length, capacity, &result);
    bool is_exact = (flags & 3) == 3;
    REQUIRE(!ok || !is_exact || result.size == values.at[2]);
    if (is_valid) {
        REQUIRE(ok == (!is_exact || values.at[2] == length));
        REQUIRE(!ok || (result.size == length && memcmp(result.data, in.at, length) == 0));
    }
    free(result.data);
    return 0;
}
