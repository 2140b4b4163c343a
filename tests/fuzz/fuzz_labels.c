/*
 * predict's method for labels. The input is a recipe: a seed for a map, its size and rounding, and
 * edits to its values. The map must come back. Then more edits damage the stored chunk.
 */
#include "common/codec/heap_ids.h"
#include "filters/predict/stored_values.h"
#include "tests/fuzz/predict_checks.h"
#include "tests/helpers/labels.h"

enum { ELEMENTS = 1200, LARGEST_LABEL = 8 };

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const struct h5press_filter *filter = &h5press_predict_filter;
    struct reader in = {data, data + size, false};
    uint64_t seed = get_le(&in, 2);
    size_t kinds = 2 + get_le(&in, 1);
    uint64_t mode = get_le(&in, 1);
    struct h5press_rounding rounding = choose_rounding(mode, get_le(&in, 1));
    struct h5press_chunk_form dataset = random_dataset(&seed, ELEMENTS);
    if (in.failed || dataset.element.size > LARGEST_LABEL)
        return 0;
    size_t bytes = dataset.chunk_bytes;
    uint8_t *chunk = make_labels(&seed, &dataset, (size_t)dataset.chunk[dataset.rank - 1], kinds);
    edit_bytes(&in, chunk, bytes);

    struct h5press_error error;
    struct h5press_values values = h5press_predict_user_values(LEVEL_SMALL, rounding);
    if (filter->configure(&dataset, &values, &error)) {
        struct h5press_buffer stored = encoded(filter, &values, chunk, bytes);
        if (!h5press_holds_heap_ids(&dataset.element, chunk, bytes))
            h5press_round_chunk(rounding, &dataset.element, chunk, bytes);
        REQUIRE(decodes_to(filter, &values, stored.data, stored.size, 0, chunk, bytes));
        edit_bytes(&in, stored.data, stored.size);
        decode_with_both_kernels(stored.data, stored.size, 2 * bytes);
        free(stored.data);
    }
    free(chunk);
    return 0;
}
