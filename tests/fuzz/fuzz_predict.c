/* Input: a chunk, whose checksum is mended. Both kinds of kernel must make the same of it. */
#include "common/kernels/cpu.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const struct h5press_filter *filter = &h5press_predict_filter;
    struct h5press_buffer chunk = buffer_of(data, size, size);
    mend_predict_checksum(chunk.data, size);

    struct h5press_error error;
    struct h5press_estimate estimate = {0, false};
    struct h5press_values values = {0};
    if (filter->estimate(&(struct h5press_call){.error = &error}, chunk.data, size, &estimate) &&
        estimate.bytes <= 64 * KIB) {
        struct h5press_buffer vector;
        h5press_simd_allow(true);
        bool ok = decode_both_ways(filter, &values, chunk.data, size, estimate.bytes, &vector);
        h5press_simd_allow(false);
        REQUIRE(ok == run_filter(filter, H5PRESS_DECODE, &values, &chunk, &error));
        REQUIRE(chunk.size == vector.size && memcmp(chunk.data, vector.data, chunk.size) == 0);
        free(vector.data);
    }
    free(chunk.data);
    return 0;
}
