/* Input: a seed for the dataset and its values, a codec, a precision, and bytes to lay over them.
 */
#include "common/kernels/cpu.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct reader in = {data, data + size, false};
    uint64_t seed = get_le(&in, 2);
    uint64_t flags = get_le(&in, 1);
    uint64_t codec = get_le(&in, 1) % 8;
    int precision = (int)get_le(&in, 1);
    enum pattern pattern = (enum pattern)(get_le(&in, 1) % PATTERNS);
    if (in.failed)
        return 0;
    struct h5press_dataset dataset = random_dataset(&seed, (size_t)2 << flags % 12);
    uint8_t *chunk = make_chunk(&seed, &dataset, pattern, flags & 32);
    size_t bytes = dataset.chunk_bytes;
    memcpy(chunk, in.at, min_u64(bytes_left(&in), bytes));

    struct h5press_rounding rounding = {
        codec < 6 ? (enum h5press_rounding_kind)(codec % 3) : H5PRESS_ROUND_NONE, 0};
    rounding.precision = rounding.kind == H5PRESS_ROUND_DIGITS ? (int8_t)precision : precision % 65;
    const struct h5press_filter *filter = codec < 6    ? &h5press_predict_filter
                                          : codec == 6 ? &h5press_deflate_filter
                                                       : &h5press_zstd_filter;
    struct h5press_values values =
        codec < 6 ? configured(filter, &dataset, 2, (int)rounding.kind, rounding.precision)
                  : configured(filter, &dataset, 1, precision % 10, 0);
    h5press_simd_allow(flags & 64);
    struct h5press_buffer stored = encoded(filter, &values, chunk, bytes);
    h5press_simd_allow(flags & 128);
    h5press_round_chunk(rounding, &dataset.element, chunk, bytes);
    REQUIRE(decodes_to(filter, &values, stored.data, stored.size, flags & 16 ? bytes : 0, chunk,
                       bytes));
    free(stored.data);
    free(chunk);
    return 0;
}
