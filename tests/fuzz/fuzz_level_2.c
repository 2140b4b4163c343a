/*
 * predict's level 2. Its chunks are too long and too brittle to be found by mutation, so the input
 * is a recipe: a seed for an array, its size, pattern and rounding, and edits to its values. The
 * array must come back. Then more edits damage the stored chunk.
 */
#include "common/codec/heap_ids.h"
#include "filters/predict/stored_values.h"
#include "tests/fuzz/predict_checks.h"

enum { FEWEST_ELEMENTS = 2048, SIZE_CHOICES = 4 };
enum { SPECIAL_VALUES = 1, ENCODE_WITH_VECTORS = 2, DECODE_WITH_VECTORS = 4 };

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const struct h5press_filter *filter = &h5press_predict_filter;
    struct reader in = {data, data + size, false};
    uint64_t seed = get_le(&in, 2);
    uint64_t flags = get_le(&in, 1);
    size_t elements = (size_t)FEWEST_ELEMENTS << get_le(&in, 1) % SIZE_CHOICES;
    enum pattern pattern = (enum pattern)(get_le(&in, 1) % PATTERNS);
    uint64_t mode = get_le(&in, 1);
    struct h5press_rounding rounding = choose_rounding(mode, get_le(&in, 1));
    struct h5press_chunk_form dataset = random_dataset(&seed, elements);
    if (in.failed || dataset.element.kind == H5PRESS_OPAQUE)
        return 0;
    size_t bytes = dataset.chunk_bytes;
    uint8_t *chunk = make_chunk(&seed, &dataset, pattern, flags & SPECIAL_VALUES);
    edit_bytes(&in, chunk, bytes);

    struct h5press_error error;
    struct h5press_values values = h5press_predict_user_values(LEVEL_SMALL, rounding);
    REQUIRE(filter->configure(&dataset, &values, &error));
    h5press_simd_allow(flags & ENCODE_WITH_VECTORS);
    struct h5press_buffer stored = encoded(filter, &values, chunk, bytes);
    h5press_simd_allow(flags & DECODE_WITH_VECTORS);
    if (!h5press_holds_heap_ids(&dataset.element, chunk, bytes))
        h5press_round_chunk(rounding, &dataset.element, chunk, bytes);
    REQUIRE(decodes_to(filter, &values, stored.data, stored.size, 0, chunk, bytes));

    if (bytes_left(&in) > 0) {
        edit_bytes(&in, stored.data, stored.size);
        decode_with_both_kernels(stored.data, stored.size, 2 * bytes);
    }
    free(stored.data);
    free(chunk);
    return 0;
}
