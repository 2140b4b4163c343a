/*
 * predict on values that recur, and on hidden rows. The input is a recipe for an array, and edits
 * to its values. The array must come back. Then more edits damage the stored chunk.
 */
#include "common/codec/heap_ids.h"
#include "filters/predict/stored_values.h"
#include "tests/fuzz/predict_checks.h"
#include "tests/helpers/recurring.h"

enum { FEWEST_ELEMENTS = 256, MORE_ELEMENTS = 4096 };
enum { SMALL = 1, FLAT = 2 };

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const struct h5press_filter *filter = &h5press_predict_filter;
    struct reader in = {data, data + size, false};
    uint64_t seed = get_le(&in, 2);
    uint64_t flags = get_le(&in, 1);
    size_t elements = FEWEST_ELEMENTS + get_le(&in, 2) % MORE_ELEMENTS;
    enum recurring kind = (enum recurring)(get_le(&in, 1) % RECURRING_KINDS);
    size_t variety = 1 + 2 * get_le(&in, 1);
    uint64_t mode = get_le(&in, 1);
    struct h5press_rounding rounding = choose_rounding(mode, get_le(&in, 1));
    struct h5press_chunk_form dataset = random_dataset(&seed, elements);
    if (in.failed || dataset.element.kind == H5PRESS_OPAQUE)
        return 0;
    size_t bytes = dataset.chunk_bytes;
    if (flags & FLAT) {
        dataset.rank = 1;
        dataset.chunk[0] = bytes / dataset.element.size;
    }
    uint8_t *chunk = make_recurring(&dataset, kind, variety, seed);
    edit_bytes(&in, chunk, bytes);

    struct h5press_error error;
    struct h5press_values values =
        h5press_predict_user_values(flags & SMALL ? LEVEL_SMALL : LEVEL_FAST, rounding);
    REQUIRE(filter->configure(&dataset, &values, &error));
    h5press_simd_allow(true);
    struct h5press_buffer stored = encoded(filter, &values, chunk, bytes);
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
